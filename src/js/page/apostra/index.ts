export { apostraPolicy, type ApostraPolicyOptions } from "./policy.js";
export { finalizeAsset, uploadAsset, uploadPageUrl } from "./upload.js";
export type { Asset, FinalizeOptions, UploadError, UploadOptions, UploadProgress } from "./types.js";
export { CasementError } from "../../shared/error.js";

export { apostraPolicy, type ApostraPolicyOptions } from "./policy.js";
export { uploadAsset } from "./upload.js";
export type { Asset, UploadOptions, UploadProgress } from "./types.js";
export { CasementError } from "../../shared/error.js";

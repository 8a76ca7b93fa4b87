export { CasementError } from "../shared/error.js";
export { clientCapabilities } from "../shared/capabilities.js";
export { createServerHost } from "./host.js";
export { unauthorized } from "./responses.js";
export type { AuditRecord } from "../shared/types/consent.js";
export type * from "../shared/types/mcp.js";
export type { Connecting } from "../shared/capabilities.js";
export type { SealedAnswer, SealedQuestion } from "../shared/types/elicit.js";
export type * from "./types.js";

export { CasementError } from "../../shared/error.js";
export { createHost } from "./host.js";
export { approveDeclared } from "./policies.js";
export { defaultStyles } from "./styles.js";
export { init } from "./wasm.js";
export type * from "../../shared/types/consent.js";
export type * from "../../shared/types/host.js";
export type * from "../../shared/types/mcp.js";
export type * from "../../shared/types/policy.js";
export type * from "../../shared/types/widget.js";

/** Pass as the `capabilities` of an MCP client, so that servers offer their widgets. */
export const clientCapabilities = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

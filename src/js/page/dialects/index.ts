// Widgets that were written for ChatGPT's Apps SDK or for mcp-ui. It needs no DOM.
export type { Dialect } from "../../shared/types/host.js";
export { mcpUi } from "./mcp-ui.js";
export { openai } from "./openai.js";

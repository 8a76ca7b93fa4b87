import type { JsonObject } from "./mcp.js";

/** What the mcp-ui script in a frame is given: a page's two parts, or an address to frame. */
export interface McpUiData {
  page?: [string, string];
  url?: string;
  renderData?: JsonObject;
  height?: number;
}

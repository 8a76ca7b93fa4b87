import type { ToolResult } from "./types/mcp.js";

/** On a host: the name that a dialect finds in a result, for the widget that the result belongs in. */
export const SESSION_OF: unique symbol = Symbol.for("casement.sessionOf");

export interface KnowsSessions {
  [SESSION_OF]?(result: ToolResult): string | undefined;
}

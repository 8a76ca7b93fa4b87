// What the playground's server tells its page.
import type { JsonObject } from "../shared/types/mcp.js";
import type { Policy } from "../shared/types/policy.js";

export const TOKEN_HEADER = "x-casement-token";

/** An MCP server or a scripted demo that the page offers. */
export interface Source {
  id: string;
  title: string;
  about: string;
  /** The heading that it is listed under. */
  group?: string;
  /** The grants that its widgets need. */
  policy?: Policy;
  /** Arguments to start from, by tool. The first tool is the one to try. */
  samples?: Record<string, JsonObject>;
  /** A page to open once, to accept the self-signed certificate of its widget pages. */
  certificateUrl?: string;
  /** The URL of a module that plays a scripted stream. Such a source has no server. */
  demo?: string;
}

export interface PlaygroundConfig {
  sources: Source[];
  sandboxPort: number;
}

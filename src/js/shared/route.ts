// What `remoteClient` and `handle` agree on. docs/server.md describes the whole exchange.
import type { Progress } from "./types/mcp.js";
import type { Diagnostic } from "./types/widget.js";

/** A request that accepts this gets one line of JSON for each step of progress, then its answer. */
export const LINES = "application/x-ndjson";

/** Holds `ListVersions` as JSON, on an answer that is not streamed. */
export const LISTS_HEADER = "casement-lists";

/** A value that the page has not seen means that the list has changed. */
export type ListVersions = Partial<Record<"tools" | "resources" | "prompts", string>>;

export interface Answer {
  result?: object;
  /** What a widget may be told. */
  error?: { code: number; message: string; data?: unknown };
  /** Why, if Casement refused or the connection failed. */
  problem?: Diagnostic;
}

export type Line = Answer & { progress?: Progress; lists?: ListVersions };

// What the playground's server tells its page.
import type { JsonObject } from "../shared/types/mcp.js";
import type { Policy } from "../shared/types/policy.js";

export const TOKEN_HEADER = "x-casement-token";

/** A WebSocket can have no header of its own, so the token follows this in its list of protocols. */
export const SOCKET_PROTOCOL = "casement";

/** The largest message to or from a server. It has room for the largest that a host takes by default. */
export const MESSAGE_MIB = 64;
export const MESSAGE_BYTES = MESSAGE_MIB * 1024 * 1024;

/** The `data` of an error that the playground wrote, where the server gave no usable answer. */
export const NO_ANSWER = "casement/no-answer";

/** An MCP server or a scripted demo that the page offers. */
export interface Source {
  id: string;
  title: string;
  about: string;
  /** The heading that it is listed under. */
  group?: string;
  /** Somebody else starts and stops it, so an edit cannot restart it. */
  isRemote?: boolean;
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
  followsEdits: boolean;
}

/** Why a connection to a server is over. It is the last message on that connection's socket. */
export interface Ending {
  reason: string;
  /** It is worth trying again, with no word from the user. */
  mayReturn?: boolean;
  /** Where the user can sign in, if that is what the server wants. */
  signInUrl?: string;
}

/** What the page hears on `/events`. */
export type PlaygroundEvent = { kind: "edited"; file: string } | { kind: "signed-in" };

// What a turn and `createHosts` need of a server host, beyond its public members.
import type { ToolCall } from "../shared/types/mcp.js";
import type { CallNames } from "./call-record.js";
import type { Ledger } from "./ledger.js";
import type { UserKey } from "./secrets.js";
import type { Account } from "./sign-in/account.js";
import type { ServerCallOptions, ServerHost, ServerOutcome } from "./types.js";

export const INSIDE = Symbol.for("casement.1.inside");

export interface Inside {
  ledger: Ledger;
  /** The newest first. None without a `secret`. */
  keys: UserKey[];
  /** The keys under which turns were given this host. Its route tells them to the page. */
  names: string[];
  /** See `live.ts`. */
  liveNames: string[];
  call(call: ToolCall, options: ServerCallOptions | undefined, names: CallNames): Promise<ServerOutcome>;
  /** Missing where the policy has no such check. */
  needsApproval?(call: ToolCall): Promise<boolean>;
  /** Missing, or it gives nothing, where users do not sign in to the server. */
  account?(): Promise<Account | undefined>;
  /** The next request gets a new connection, and nothing that the last one listed. */
  reconnect(): void;
  /** Answers a POST that the route admits. `answer` gets the headers for its response. */
  ifPosted(
    request: Request,
    answer: (headers: Record<string, string>) => Promise<Response>,
  ): Promise<Response>;
  /** Closes the connection and frees the core, unless it is at work. Its next use makes them again. */
  rest(): boolean;
}

export const insideOf = (host: ServerHost): Inside => (host as ServerHost & { [INSIDE]: Inside })[INSIDE];

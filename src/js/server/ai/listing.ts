import { CasementError } from "../../shared/error.js";
import { pause } from "../../shared/pause.js";
import type { Tool } from "../../shared/types/mcp.js";
import type { ServerHost } from "../types.js";

/** A server that has already kept one turn waiting gets less time from the next, but enough to reconnect. */
const SECOND_WAIT_MS = 2500;
const late = new WeakSet<ServerHost>();
/** How many turns wait for each host's tools. */
const waiting = new WeakMap<ServerHost, number>();

/** The host's tools, or the reason if they do not come in time. */
export async function listInTime(
  host: ServerHost,
  key: string | undefined,
  waitMs: number,
): Promise<Tool[] | CasementError> {
  const isLate = late.has(host);
  const done = new AbortController();
  // The host shares a request that is under way, whose failure may be older than this turn.
  const first = host.modelTools();
  const count = (change: number): unknown => waiting.set(host, (waiting.get(host) ?? 0) + change);
  const listing = (waiting.get(host) ? first.catch(() => host.modelTools()) : first).finally(
    () => (late.delete(host), count(-1)),
  );
  count(1);
  const timeUp = pause(isLate ? Math.min(waitMs, SECOND_WAIT_MS) : waitMs, done.signal);
  const tools = await Promise.race([listing, timeUp]).finally(() => done.abort());
  if (tools) return tools;
  late.add(host);
  return new CasementError(
    "list-late",
    `${serverWords(host, key)} did not list its tools in time, so this turn goes on without them.`,
    "Check that server, or raise the waitMs of aiTools.",
  );
}

export function serverWords(host: ServerHost, key: string | undefined): string {
  const name = key ?? host.server?.name;
  return name === undefined ? "The MCP server" : `The MCP server ${JSON.stringify(name)}`;
}

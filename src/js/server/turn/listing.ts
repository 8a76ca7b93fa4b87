import { CasementError } from "../../shared/error.js";
import { pause } from "../../shared/pause.js";
import type { Tool } from "../../shared/types/mcp.js";
import type { ServerHost } from "../types.js";

/** A server that has kept one turn waiting keeps no other for longer than it takes to reconnect. */
const SECOND_WAIT_MS = 300;

interface Listing {
  /** What it last listed. Offering the same again keeps a request an extension of the one before. */
  tools: Tool[];
  isLate: boolean;
  /** How many turns wait for its tools. */
  waiting: number;
}

const listings = new WeakMap<ServerHost, Listing>();

async function list(host: ServerHost, listing: Listing): Promise<Tool[]> {
  const isJoining = listing.waiting++ > 0;
  try {
    // The host shares a request that is under way, whose failure may be older than this turn.
    listing.tools = await (isJoining ? host.modelTools().catch(() => host.modelTools()) : host.modelTools());
    listing.isLate = false;
    return listing.tools;
  } finally {
    listing.waiting--;
  }
}

/** The host's tools. If they do not come in time, the reason, and those that it had before. */
export async function listInTime(
  host: ServerHost,
  key: string | undefined,
  waitMs: number,
): Promise<{ tools: Tool[]; error?: CasementError }> {
  const listing = listings.get(host) ?? { tools: [], isLate: false, waiting: 0 };
  listings.set(host, listing);
  const done = new AbortController();
  const timeUp = pause(listing.isLate ? Math.min(waitMs, SECOND_WAIT_MS) : waitMs, done.signal);
  try {
    const tools = await Promise.race([list(host, listing), timeUp]);
    if (tools) return { tools };
  } catch (error) {
    listing.isLate ||= (error as CasementError).code === "client-unreachable";
    return { tools: listing.tools, error: error as CasementError };
  } finally {
    done.abort();
  }
  listing.isLate = true;
  const error = new CasementError(
    "list-late",
    `${serverWords(host, key)} did not list its tools in time, so this turn goes on without its answer.`,
    "Check that server, or raise waitMs.",
  );
  return { tools: listing.tools, error };
}

export function serverWords(host: ServerHost, key: string | undefined): string {
  const name = key ?? host.server?.name;
  return name === undefined ? "The MCP server" : `The MCP server ${JSON.stringify(name)}`;
}

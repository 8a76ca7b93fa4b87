// The part of a result that only the live widget gets. `server/live.ts` says why.
import { decrypt } from "../../shared/cipher.js";
import { CasementError } from "../../shared/error.js";
import { type KnowsRoute, ROUTE_USER } from "../../shared/route.js";
import { type Live, SEALED, type ToolOutput } from "../../shared/tool-output.js";
import { type ToolPart, toolOf } from "../../shared/tool-part.js";
import type { Host } from "../../shared/types/host.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";

/** A widget can be mounted again for as long as its host lasts. */
const opened = new WeakMap<object, Map<string | undefined, ToolResult>>();

function openedBy(host: object): Map<string | undefined, ToolResult> {
  const results = opened.get(host) ?? new Map();
  opened.set(host, results);
  return results;
}

const expired = (message: string): CasementError =>
  new CasementError("result-expired", message, "Offer the user launchAgain(part, host).");

export async function withLive(result: ToolResult, live: Live, host: object): Promise<ToolResult> {
  const known = openedBy(host).get(live.id);
  if (known) return known;
  const key = await (await (host as KnowsRoute)[ROUTE_USER]?.())?.liveKeyOf?.(live.id);
  const members = key && (await decrypt(live, key).catch(() => undefined));
  if (!members) throw expired("This widget's session has ended.");
  const whole = { ...result, _meta: { ...result._meta, ...members } };
  openedBy(host).set(live.id, whole);
  return whole;
}

/** Calls the part's tool again. `wholeResult` then gives the new result, and the conversation stays as it is. */
export async function launchAgain(part: ToolPart, host: Host): Promise<void> {
  const { result } = await host.callFromModel({
    name: toolOf(part).tool,
    arguments: part.input as JsonObject,
  });
  if (result.isError) throw expired("This widget's session has ended, and its server did not start another.");
  openedBy(host).set((part.output as ToolOutput | undefined)?.[SEALED]?.live?.id, result);
}

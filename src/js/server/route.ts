// The HTTP side of the widgets' route. The core decides what is admitted and what is answered.
import type { ServerCore } from "#core";
import { type Answer, type RouteMessage, LINES, WITHDRAW } from "../shared/route.js";
import type { Progress } from "../shared/types/mcp.js";
import { admit } from "./admission.js";
import { readBody, type Refusal } from "./body.js";
import type { Lists } from "./lists.js";
import { baseHeaders, json, lines, preflight, refusal, revalidated, withLists } from "./responses.js";
import { show } from "./show.js";
import type { Transfers } from "./transfers.js";
import { withdraw } from "./vault.js";

/** After these, listing the tools would only fail or stall a second time. */
const CONNECTION_FAULTS = [
  "client-failed",
  "client-unauthorized",
  "client-unreachable",
  "client-session-lost",
  "call-timeout",
  "aborted",
  "host-closed",
];

export const rpc = (method: string, params: object = {}): string =>
  JSON.stringify({ jsonrpc: "2.0", id: 0, method, params });

/** It needs no verdict, since only whoever was asked has the question's seal. */
function isWithdrawal(text: string): boolean {
  try {
    const { method, params } = text.length < 1000 && JSON.parse(text);
    if (method !== WITHDRAW) return false;
    withdraw(params.requestState);
    return true;
  } catch {
    return false;
  }
}

/** One request. `finished` settles once the core has no more to do for it, which may be after `response`. */
export interface Exchange {
  response: Response;
  finished?: Promise<unknown>;
}

export interface Route {
  core: ServerCore;
  lists: Lists;
  transfers: Transfers;
}

export async function exchange(
  { core, lists, transfers }: Route,
  request: Request,
  cancel: AbortController,
): Promise<Exchange> {
  const { signal } = cancel;
  const admission = admit(core, request);
  const headers = baseHeaders(admission.corsOrigin);
  const refuse = (why: Refusal): Exchange => ({ response: refusal(why.status, why, headers) });
  // A place is for a request that has all arrived, so that one which stalls takes nobody's.
  if ("bodyBytes" in admission) core.release();
  // A browser tells a page nothing of a refused preflight, so the request itself must get the refusal.
  if (request.method === "OPTIONS" && (admission.corsOrigin || "bodyBytes" in admission)) {
    return { response: preflight(request, headers) };
  }
  if ("refusal" in admission) return refuse(admission.refusal);

  const isRead = request.method !== "POST";
  const text = isRead ? "" : await readBody(request, admission.bodyBytes, transfers, signal);
  if (typeof text !== "string") return refuse(text);
  if (isWithdrawal(text)) return { response: json(request, { result: {} }, headers, transfers) };
  const place = admit(core, request);
  if ("refusal" in place) return refuse(place.refusal);

  const serve = async (onProgress?: (progress: Progress) => void): Promise<RouteMessage> => {
    try {
      const ask = (method: string, params?: object): Promise<Answer> =>
        core.serve(rpc(method, params), { signal });
      const answer: RouteMessage = await (isRead
        ? show(new URL(request.url).searchParams, ask)
        : core.serve(text, { signal, onProgress }));
      const isSound = !signal.aborted && !CONNECTION_FAULTS.includes(answer.problem?.code ?? "");
      return isSound ? { ...answer, lists: await lists.versions() } : answer;
    } finally {
      core.release();
    }
  };
  if (!isRead && request.headers.get("accept")?.includes(LINES)) {
    let finished: Promise<unknown> | undefined;
    const produce = (report: (line: RouteMessage) => void): Promise<RouteMessage> => {
      const answer = serve((progress) => report({ progress }));
      finished = answer.then(
        () => {},
        () => {},
      );
      return answer;
    };
    return { response: lines(produce, () => cancel.abort(), headers, transfers), finished };
  }
  const { lists: versions, ...answer } = await serve();
  const respond = isRead && answer.result ? revalidated : json;
  return { response: await respond(request, answer, withLists(headers, versions), transfers) };
}

// The HTTP side of the widgets' route. The core decides what is admitted and what is answered.
import type { ServerCore } from "#server-core";
import { shortDigest } from "../shared/bytes.js";
import {
  type Answer,
  CALL_HEADER,
  FATE,
  type RouteMessage,
  LINES,
  LIVE_KEY,
  type RouteUser,
  TASK,
  WITHDRAW,
} from "../shared/route.js";
import type { Progress } from "../shared/types/mcp.js";
import { admit } from "./admission.js";
import { readBody, type Refusal } from "./body.js";
import { callIdOf, CallRecord, stopCall } from "./call-record.js";
import type { Ledger } from "./ledger.js";
import type { Lists } from "./lists.js";
import { liveKeyOf } from "./live.js";
import { baseHeaders, json, lines, preflight, refusal, revalidated, withLists } from "./responses.js";
import { show } from "./show.js";
import type { Tasks } from "./tasks/watch.js";
import type { Transfers } from "./transfers.js";

/** After these, listing the tools would only fail or stall a second time. */
const CONNECTION_FAULTS = [
  "client-failed",
  "client-unauthorized",
  "sign-in-needed",
  "sign-in-failed",
  "client-unreachable",
  "client-session-lost",
  "call-timeout",
  "aborted",
  "host-closed",
];

const ABOUT_CALLS: unknown[] = [WITHDRAW, FATE, TASK, LIVE_KEY];
const READS: unknown[] = [
  "tools/list",
  "resources/read",
  "resources/list",
  "resources/templates/list",
  "prompts/list",
];

type Params = { requestState?: unknown; id?: unknown };

export const rpc = (method: string, params: object = {}): string =>
  JSON.stringify({ jsonrpc: "2.0", id: 0, method, params });

/** Enough of a short request to tell a read from a call, and those that are not the core's to answer. */
function glanceAt(text: string): { method?: unknown; params?: Params } {
  try {
    return text.length < 1000 ? Object(JSON.parse(text)) : {};
  } catch {
    return {};
  }
}

/** The ledger judges these: it tells of, and stops, only this user's calls. */
async function aboutCall(
  { ledger, tasks }: Route,
  method: unknown,
  params: Params | undefined,
  signal: AbortSignal,
): Promise<Answer> {
  if (method === LIVE_KEY) return { result: { key: await liveKeyOf(ledger, params?.id) } };
  const id = callIdOf(params?.requestState);
  if (method === TASK) {
    const taskId = id && (await ledger.taskOf(id));
    return { result: taskId ? await tasks.status(taskId, signal) : { isWorking: false } };
  }
  if (method === WITHDRAW) await stopCall(ledger, id);
  return {
    result: { fate: id && method === FATE ? await ledger.fate(id).catch(() => undefined) : undefined },
  };
}

/** Answers one request by the core, which takes a call's steps in its record. */
export async function serveRecorded(
  { core, ledger }: Pick<Route, "core" | "ledger">,
  text: string,
  options: { signal?: AbortSignal; onProgress?(progress: Progress): void },
  callName?: string | null,
): Promise<Answer> {
  const id = callName ? (await shortDigest(await ledger.keyFor("widget", callName))).slice(0, 24) : undefined;
  const record = new CallRecord(ledger, { id });
  const answer: Answer = await core.serve(text, options, record.step);
  await record.finish(answer.error ? "fail" : "succeed");
  if (!record.failure) return answer;
  const { code, message, hint } = record.failure;
  return { ...answer, problem: { code, message, hint } };
}

/** One request. `finished` settles once the core has no more to do for it, which may be after `response`. */
export interface Exchange {
  response: Response;
  finished?: Promise<unknown>;
}

export interface Route {
  core: ServerCore;
  lists: Lists;
  tasks: Tasks;
  transfers: Transfers;
  ledger: Ledger;
  caller(): Promise<RouteUser>;
}

export async function exchange(route: Route, request: Request, cancel: AbortController): Promise<Exchange> {
  const { core, lists, transfers } = route;
  const { signal } = cancel;
  const admission = admit(core, request);
  const headers = baseHeaders(admission.corsOrigin);
  const refuse = (why: Refusal): Exchange => ({ response: refusal(why.status, why, headers) });
  // A browser tells a page nothing of a refused preflight, so the request itself must get the refusal.
  if (request.method === "OPTIONS" && (admission.corsOrigin || "bodyBytes" in admission)) {
    return { response: preflight(request, headers) };
  }
  if ("refusal" in admission) return refuse(admission.refusal);

  const isGet = request.method !== "POST";
  const text = isGet ? "" : await readBody(request, admission.bodyBytes, transfers, signal);
  if (typeof text !== "string") return refuse(text);
  const { method, params } = glanceAt(text);
  const isAboutCall = ABOUT_CALLS.includes(method);
  const isRead = isGet || isAboutCall || READS.includes(method);
  // A place is for a request that has all arrived, so that one which stalls takes nobody's.
  const noPlace: Refusal | undefined = core.takePlace(isRead);
  if (noPlace) return refuse(noPlace);
  if (isAboutCall) {
    const answer = await aboutCall(route, method, params, signal).finally(() => core.release(isRead));
    return { response: json(request, answer, headers, transfers) };
  }

  const serve = async (onProgress?: (progress: Progress) => void): Promise<RouteMessage> => {
    try {
      const ask = (method: string, params?: object): Promise<Answer> =>
        serveRecorded(route, rpc(method, params), { signal });
      const answer: RouteMessage = await (isGet
        ? show(new URL(request.url).searchParams, ask)
        : serveRecorded(route, text, { signal, onProgress }, request.headers.get(CALL_HEADER)));
      if (method === "tools/list") answer.caller = await route.caller();
      const isSound = !signal.aborted && !CONNECTION_FAULTS.includes(answer.problem?.code ?? "");
      return isSound ? { ...answer, lists: await lists.versions() } : answer;
    } finally {
      core.release(isRead);
    }
  };
  if (!isGet && request.headers.get("accept")?.includes(LINES)) {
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
  const respond = isGet && answer.result ? revalidated : json;
  return { response: await respond(request, answer, withLists(headers, versions), transfers) };
}

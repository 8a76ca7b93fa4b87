// The HTTP side of the widgets' route. The core decides what is admitted and what is answered.
import type { ServerCore } from "#core";
import { CasementError } from "../shared/error.js";
import { type Answer, type Line, LINES } from "../shared/route.js";
import type { Progress } from "../shared/types/mcp.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { readBody } from "./body.js";
import type { Lists } from "./lists.js";
import { baseHeaders, lines, preflight, refusal, revalidated, withLists } from "./responses.js";

type Admission = { corsOrigin?: string } & (
  { refusal: Diagnostic & { status: number } } | { bodyBytes: number }
);

const UNREADABLE: Diagnostic = {
  code: "message-invalid",
  message: "The request's body could not be read as UTF-8 text.",
  hint: "Send JSON, and let no middleware read the body before handle does.",
};

/** After these, listing the tools would only fail or stall a second time. */
const CONNECTION_FAULTS = [
  "client-failed",
  "client-unauthorized",
  "client-unreachable",
  "call-timeout",
  "aborted",
  "host-closed",
];

export const rpc = (method: string, params: object = {}): string =>
  JSON.stringify({ jsonrpc: "2.0", id: 0, method, params });

/** A preflight is judged as the request that it announces. */
function admit(core: ServerCore, { method, url, headers }: Request): Admission {
  const announced = method === "OPTIONS" ? headers.get("access-control-request-method") : null;
  return core.admit({
    method: announced ?? method,
    url,
    host: headers.get("host"),
    origin: headers.get("origin"),
    fetchSite: headers.get("sec-fetch-site"),
    contentType: announced ? "application/json" : headers.get("content-type"),
    contentLength: headers.get("content-length"),
  });
}

/** One request. `finished` settles once the core has no more to do for it, which may be after `response`. */
export interface Exchange {
  response: Response;
  finished?: Promise<unknown>;
}

export async function exchange(
  core: ServerCore,
  lists: Lists,
  request: Request,
  cancel: AbortController,
): Promise<Exchange> {
  const admission = admit(core, request);
  const headers = baseHeaders(admission.corsOrigin);
  if ("refusal" in admission) {
    return { response: refusal(admission.refusal.status, admission.refusal, headers) };
  }
  const { signal } = cancel;
  const serve = async (text: string, onProgress?: (progress: Progress) => void): Promise<Line> => {
    const answer: Answer = await core.serve(text, { signal, onProgress });
    const isSound = !signal.aborted && !CONNECTION_FAULTS.includes(answer.problem?.code ?? "");
    return isSound ? { ...answer, lists: await lists.versions() } : answer;
  };

  let finished: Promise<unknown> | undefined;
  try {
    if (request.method === "OPTIONS") return { response: preflight(request, headers) };
    const isRead = request.method === "GET";
    let text: string;
    try {
      text = isRead
        ? rpc("resources/read", { uri: new URL(request.url).searchParams.get("uri") })
        : await readBody(request, admission.bodyBytes, signal);
    } catch (error) {
      const isTooLarge = error instanceof CasementError;
      return { response: isTooLarge ? refusal(413, error, headers) : refusal(400, UNREADABLE, headers) };
    }

    if (!isRead && request.headers.get("accept")?.includes(LINES)) {
      const produce = (report: (line: Line) => void): Promise<Line> =>
        (finished = serve(text, (progress) => report({ progress })).finally(() => core.release()));
      return { response: lines(produce, () => cancel.abort(), headers), finished };
    }

    const { lists: versions, ...answer } = await serve(text);
    const all = withLists(headers, versions);
    if (isRead && answer.result) return { response: await revalidated(request, answer, all) };
    return { response: new Response(JSON.stringify(answer), { headers: all }) };
  } finally {
    if (!finished) core.release();
  }
}

import {
  type Answer,
  HOST_HEADER,
  type Line,
  LINES,
  LISTS_HEADER,
  type ListVersions,
} from "../shared/route.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { digest } from "./digest.js";

type HeaderValues = Record<string, string>;

/** Past this many unread lines, progress is dropped: a slow reader must not fill the memory. */
const MOST_UNREAD_LINES = 256;

export const baseHeaders = (corsOrigin?: string): HeaderValues => ({
  "content-type": "application/json",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  vary: "origin, cookie, authorization",
  ...(corsOrigin && {
    "access-control-allow-origin": corsOrigin,
    "access-control-allow-credentials": "true",
    "access-control-expose-headers": `${LISTS_HEADER}, ${HOST_HEADER}`,
  }),
});

export function refusal(
  status: number,
  { code, message, hint }: Diagnostic,
  headers: HeaderValues,
): Response {
  const answer: Answer = { error: { code: -32600, message }, problem: { code, message, hint } };
  const allow = status === 405 ? { allow: "GET, POST, OPTIONS" } : undefined;
  return new Response(JSON.stringify(answer), { status, headers: { ...headers, ...allow } });
}

export function preflight(request: Request, headers: HeaderValues): Response {
  const allowed = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
    "access-control-max-age": "600",
  };
  return new Response(null, { status: 204, headers: { ...headers, ...allowed } });
}

export const withLists = (headers: HeaderValues, lists: ListVersions | undefined): HeaderValues =>
  lists ? { ...headers, [LISTS_HEADER]: JSON.stringify(lists) } : headers;

/**
 * The browser must ask each time, and the tag is a hash of what this user would get. So a copy that
 * another user left in the same browser is used only if it is identical.
 */
export async function revalidated(request: Request, answer: Answer, given: HeaderValues): Promise<Response> {
  const body = JSON.stringify(answer);
  const etag = `"${await digest(body)}"`;
  const headers = { ...given, etag, "cache-control": "private, no-cache" };
  // A compressing proxy may have marked the tag as weak.
  const isKnown = request.headers.get("if-none-match")?.includes(etag);
  return isKnown ? new Response(null, { status: 304, headers }) : new Response(body, { headers });
}

/** Streams each line that `produce` reports, then the one that it returns. */
export function lines(
  produce: (report: (line: Line) => void) => Promise<Line>,
  onHangUp: () => void,
  headers: HeaderValues,
): Response {
  let isOpen = true;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(stream) {
      const write = (line: Line): void =>
        stream.enqueue(new TextEncoder().encode(`${JSON.stringify(line)}\n`));
      const report = (line: Line): unknown => isOpen && (stream.desiredSize ?? 0) > 0 && write(line);
      produce(report)
        .then((last) => isOpen && (write(last), stream.close()))
        .catch((error) => stream.error(error))
        .finally(() => (isOpen = false));
    },
    cancel() {
      isOpen = false;
      onHangUp();
    },
  };
  return new Response(new ReadableStream(source, { highWaterMark: MOST_UNREAD_LINES }), {
    // These keep compressors and nginx from holding progress back.
    headers: {
      ...headers,
      "content-type": LINES,
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    },
  });
}

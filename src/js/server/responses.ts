import { shortDigest } from "../shared/bytes.js";
import { CasementError } from "../shared/error.js";
import { exactOrigin } from "../shared/origin.js";
import {
  type Answer,
  HOST_HEADER,
  type RouteMessage,
  LINES,
  LISTS_HEADER,
  type ListVersions,
  TTL_HEADER,
  VERSION_PARAMETER,
} from "../shared/route.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { bodyOf, Outbox } from "./outbox.js";
import type { Transfers } from "./transfers.js";

type HeaderValues = Record<string, string>;

export const baseHeaders = (corsOrigin?: string): HeaderValues => ({
  "content-type": "application/json",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
  vary: "origin, cookie, authorization",
  ...(corsOrigin && {
    "access-control-allow-origin": corsOrigin,
    "access-control-allow-credentials": "true",
    "access-control-expose-headers": `${LISTS_HEADER}, ${HOST_HEADER}, ${TTL_HEADER}`,
  }),
});

export function refusal(
  status: number,
  { code, message, hint }: Diagnostic,
  headers: HeaderValues,
): Response {
  const answer: Answer = { error: { code: -32600, message }, problem: { code, message, hint } };
  const allow = status === 405 ? { allow: "GET, HEAD, POST, OPTIONS" } : undefined;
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

/** The request's origin, if it is a listed one. */
export function corsOriginOf(request: Request, allowedOrigins: string[] = []): string | undefined {
  const origin = request.headers.get("origin") ?? "null";
  return allowedOrigins.some((listed) => exactOrigin(listed) === origin) ? origin : undefined;
}

/** A refusal that is made without the core. A listed origin gets its preflight answered, so that it can read why. */
export function turnAway(
  request: Request,
  status: number,
  problem: Diagnostic,
  allowedOrigins?: string[],
): Response {
  const listed = corsOriginOf(request, allowedOrigins);
  const headers = baseHeaders(listed);
  return listed && request.method === "OPTIONS"
    ? preflight(request, headers)
    : refusal(status, problem, headers);
}

const STATUS_OF_CODE: Record<string, number> = {
  "client-unauthorized": 401,
  "server-unknown": 404,
  "limit-exceeded": 413,
  "hosts-full": 503,
};

/** Nothing, unless the error is a refusal that the page may read. */
export const statusOf = (error: unknown): number | undefined =>
  error instanceof CasementError ? STATUS_OF_CODE[error.code] : undefined;

export const NOT_SIGNED_IN: Diagnostic = {
  code: "client-unauthorized",
  message: "The user is not signed in.",
  hint: "Have the user sign in, then try again.",
};

/** The route's answer to a user who is not signed in. A page of `allowedOrigins` can read it. */
export function unauthorized(
  request: Request,
  { allowedOrigins }: { allowedOrigins?: string[] } = {},
): Response {
  return turnAway(request, 401, NOT_SIGNED_IN, allowedOrigins);
}

export const withLists = (headers: HeaderValues, lists: ListVersions | undefined): HeaderValues =>
  lists ? { ...headers, [LISTS_HEADER]: JSON.stringify(lists) } : headers;

/**
 * The browser must ask each time, and the tag is a hash of what this user would get. So a copy that
 * another user left in the same browser is used only if it is identical. An address that holds the
 * hash needs no asking: a page gets it from `headTags`, which has just asked as this user.
 */
export async function revalidated(
  request: Request,
  answer: Answer,
  given: HeaderValues,
  transfers: Transfers,
): Promise<Response> {
  // The time that is left differs in each answer, and a 304 renews only the headers.
  const { ttlMs, ...lasting } = answer.result as { ttlMs?: unknown };
  const hash = await shortDigest(JSON.stringify({ ...answer, result: lasting }));
  const ttl = typeof ttlMs === "number" && { [TTL_HEADER]: String(ttlMs) };
  const headers: HeaderValues = { ...given, ...ttl, etag: `"${hash}"`, "cache-control": "private, no-cache" };
  if (new URL(request.url).searchParams.get(VERSION_PARAMETER) === hash) {
    headers["cache-control"] = "private, max-age=604800, immutable";
    // From the browser's cache, these would look like a change.
    delete headers[LISTS_HEADER];
  }
  // A compressing proxy may have marked the tag as weak, or given it a suffix.
  if (request.headers.get("if-none-match")?.includes(hash))
    return new Response(null, { status: 304, headers });
  return json(request, answer, headers, transfers);
}

export const json = (
  { method }: Request,
  answer: Answer,
  headers: HeaderValues,
  transfers: Transfers,
): Response =>
  new Response(method === "HEAD" ? null : bodyOf(JSON.stringify(answer), transfers), { headers });

/** Streams each line that `produce` reports, then the one that it returns. */
export function lines(
  produce: (report: (line: RouteMessage) => void) => Promise<RouteMessage>,
  onHangUp: () => void,
  headers: HeaderValues,
  transfers: Transfers,
): Response {
  const outbox = new Outbox(transfers, onHangUp);
  produce((line) => outbox.report(`${JSON.stringify(line)}\n`))
    .then((last) => outbox.end(`${JSON.stringify(last)}\n`))
    .catch((error) => outbox.fail(error));
  return new Response(outbox.body, {
    // These keep compressors and nginx from holding progress back.
    headers: {
      ...headers,
      "content-type": LINES,
      "cache-control": "no-store, no-transform",
      "x-accel-buffering": "no",
    },
  });
}

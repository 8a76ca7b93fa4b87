import { toHex } from "../../shared/bytes.js";
import { CasementError } from "../../shared/error.js";
import { unknownOptions, warn } from "../../shared/options.js";
import { isSecureOrLoopback } from "../../shared/origin.js";
import type { JsonObject, RequestOptions } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { RpcError, failure, missingPermission } from "./errors.js";
import { type Queue, sharedQueue } from "./queue.js";

export interface ContextForgeOptions {
  /** The gateway's root, or the path of a same-origin proxy for it. */
  url: string | URL;
  /** The virtual server's id. */
  serverId: string;
  /** Asked before each request, so it can refresh the token. Without one, a page sends its cookies. */
  token?: string | (() => string | Promise<string>);
  /** Whether cookies are sent, as for `fetch`. Default "omit" with a token, and "include" without. */
  credentials?: RequestCredentials;
  /** AppBridge requests a minute, for all widgets together. Default 24; the gateway's is 30. */
  callsPerMinute?: number;
  /** Hears of an unknown option. Default: `console.warn`. */
  onDiagnostic?: (diagnostic: Diagnostic) => void;
}

const OPTIONS = ["url", "serverId", "token", "credentials", "callsPerMinute", "onDiagnostic"] as const;

/** The gateway allows 500 a minute on /rpc, and a widget's resource reads count towards them. */
const MCP_PER_MINUTE = 400;

export interface Answer {
  body: JsonObject;
  headers: Headers;
}

/** One user's HTTP access to one virtual server. */
export interface Gateway {
  serverId: string;
  /** Chosen here, since a browser on another origin cannot read one that the gateway issues. */
  sessionId: string;
  isCrossOrigin: boolean;
  mcpQueue: Queue;
  bridgeQueue: Queue;
  post(path: string, body: object, options?: RequestOptions): Promise<Answer>;
  /** Gives the result, or throws the error inside an HTTP 200. */
  rpc<Result>(
    path: string,
    message: { id?: string; method: string; params: object },
    options?: RequestOptions,
  ): Promise<Result>;
}

export const randomId = (): string => toHex(crypto.getRandomValues(new Uint8Array(16)));

export function openGateway(options: ContextForgeOptions): Gateway {
  const { url, serverId, token, callsPerMinute = 24, onDiagnostic = warn } = options;
  for (const found of unknownOptions("connectContextForge", options, OPTIONS)) onDiagnostic(found);
  // Only a page has cookies. A gateway that gets both may act for the cookie's user.
  const usesCookies = token === undefined && Boolean(globalThis.location);
  const { credentials = usesCookies ? "include" : "omit" } = options;
  if (!["omit", "same-origin", "include"].includes(credentials))
    throw invalid("credentials", '"omit", "same-origin" or "include"');
  const root = readUrl(url);
  if (typeof serverId !== "string" || !serverId) throw invalid("serverId", "the id of a virtual server");
  if (!(Number.isFinite(callsPerMinute) && callsPerMinute >= 8))
    throw invalid("callsPerMinute", "a number from 8 up");
  const base = root.href.replace(/\/+$/, "");
  const isCrossOrigin = Boolean(globalThis.location) && root.origin !== location.origin;
  const mcpQueue = sharedQueue(`${base}/rpc`, MCP_PER_MINUTE);
  const bridgeQueue = sharedQueue(`${base}/appbridge`, callsPerMinute);
  const sessionId = randomId();
  let hasAnswered = false;

  /** A browser hides why a cross-origin request failed, and the gateway's 429 has no CORS headers. */
  async function explainSilence(queue: Queue): Promise<CasementError> {
    const probe = () =>
      fetch(`${base}/health`, {
        mode: "no-cors",
        cache: "no-store",
        credentials,
        signal: AbortSignal.timeout(5000),
      });
    if (!isCrossOrigin || !(await probe().catch(() => false))) return failure("gateway-unreachable");
    if (!hasAnswered) return failure("gateway-cors");
    queue.hold(60_000);
    return failure(
      "gateway-rate-limited",
      "That is inferred: the browser hid the answer, so a called tool may have run.",
    );
  }

  async function post(path: string, body: object, { signal: given, timeout = 60_000 }: RequestOptions = {}) {
    const queue = path === "/rpc" ? mcpQueue : bridgeQueue;
    const signal = AbortSignal.any([AbortSignal.timeout(timeout), ...(given ? [given] : [])]);
    const bearer = usesCookies ? "" : await readToken(token);
    const headers = {
      ...(bearer && { authorization: `Bearer ${bearer}` }),
      "content-type": "application/json",
      "mcp-session-id": sessionId,
    };
    const request: RequestInit = {
      method: "POST",
      headers,
      body: JSON.stringify(body),
      credentials,
      redirect: "error",
      signal,
    };
    let response: Response, text: string;
    try {
      response = await fetch(base + path, request);
      text = await response.text();
    } catch {
      given?.throwIfAborted();
      throw signal.aborted
        ? failure("gateway-unreachable", "It ran out of time.")
        : await explainSilence(queue);
    }
    hasAnswered = true;
    if (response.status === 429) queue.hold((Number(response.headers.get("retry-after")) || 60) * 1000);
    // A gateway can be set to pass the header on, to a tool that echoes it. No real token is short.
    return readAnswer(path, response, bearer.length < 16 ? text : text.replaceAll(bearer, "[token]"));
  }

  async function rpc<Result>(path: string, message: object, options?: RequestOptions): Promise<Result> {
    const { result, error } = (await post(path, { jsonrpc: "2.0", id: randomId(), ...message }, options))
      .body;
    const { code, message: words, data } = Object(error);
    // A lost session has the same code and words, but names no method.
    if (path === "/rpc" && code === -32003 && typeof data?.method === "string")
      throw missingPermission(data.method);
    if (Number.isInteger(code)) throw new RpcError(code, String(words), data ?? undefined);
    if (!result) throw failure("gateway-failed", "It has neither a result nor an error.");
    return result as Result;
  }

  return { serverId, sessionId, isCrossOrigin, mcpQueue, bridgeQueue, post, rpc };
}

const invalid = (name: string, expected: string) =>
  new CasementError(
    "invalid-option",
    `${name} must be ${expected}.`,
    "Correct the option; docs/contextforge.md lists them.",
  );

function readUrl(given: string | URL): URL {
  const page = globalThis.location as Location | undefined;
  const url = given && URL.canParse(given, page?.href) ? new URL(given, page?.href) : undefined;
  if (
    !url ||
    !(isSecureOrLoopback(url) || url.origin === page?.origin) ||
    url.href !== url.origin + url.pathname
  ) {
    throw invalid("url", "https, loopback or this page's origin, with no user name, query or fragment");
  }
  return url;
}

async function readToken(token: ContextForgeOptions["token"]): Promise<string> {
  let given: unknown;
  try {
    given = typeof token === "function" ? await token() : token;
  } catch (cause) {
    throw failure("gateway-token", "The token function threw.", cause);
  }
  const bearer = typeof given === "string" ? given.trim().replace(/^bearer\s+/i, "") : "";
  if (!/^[!-~]+$/.test(bearer)) throw failure("gateway-token", "It is missing, or not fit for a header.");
  return bearer;
}

function readAnswer(path: string, { ok, status, headers }: Response, text: string): Answer {
  let body: JsonObject | undefined;
  try {
    body = JSON.parse(text);
  } catch {
    // A proxy's error page. The status says enough.
  }
  if (ok && body) return { body, headers };
  if (body?.detail === "Session not found") throw new RpcError(-32002, body.detail);
  if (body?.detail === "Session owner metadata unavailable") throw new RpcError(-32003, body.detail);
  if (body?.detail === "MCP Apps are disabled") throw failure("gateway-apps-disabled");
  if (body?.detail === "Resource not found") throw failure("resource-invalid");
  if (status === 401) throw failure("gateway-token");
  // A scoped token would have been refused the session that this path names.
  if (status === 403 && path.startsWith("/appbridge/sessions/")) throw missingPermission("tools/call");
  if (status === 403) throw failure("gateway-token-scoped");
  if (status === 429) throw failure("gateway-rate-limited");
  throw failure(status > 501 ? "gateway-unreachable" : "gateway-failed", `The status was ${status}.`);
}

import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { JSONRPCMessage, RequestId } from "@modelcontextprotocol/sdk/types.js";
import type { Ending } from "./dev-config.js";
import type { SignInAttempt } from "./oauth.js";
import { describe, noAnswer, type Upstream } from "./upstream.js";

/** How often a server is pinged if it keeps no stream open whose end would show that it has gone. */
const HEARTBEAT_MS = 5000;
const PING_ID = "casement-ping-";
/** The SDK reads a stream a few steps behind us. */
const READER_LAG_MS = 100;
const GOODBYE_MS = 1000;

/** The SDK's Streamable HTTP transport, which by itself never says that its server has gone. */
export class HttpUpstream implements Upstream {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  ending?: Ending;
  readonly #sdk: StreamableHTTPClientTransport;
  /** Requests whose answer can come only on the response to their own POST. */
  readonly #awaited = new Set<RequestId>();
  #heartbeat?: NodeJS.Timeout;
  #pings = 0;
  #hasStream = false;
  #wantsSignIn = false;
  #isClosed = false;

  constructor(
    private readonly url: URL,
    private readonly headers: Headers,
    private readonly signIn?: SignInAttempt,
  ) {
    this.#sdk = new StreamableHTTPClientTransport(url, {
      authProvider: signIn,
      fetch: (address, init) => this.#fetch(address, init),
    });
    this.#sdk.onmessage = (message) => {
      const answered = "method" in message ? undefined : message.id;
      if (answered !== undefined) this.#awaited.delete(answered);
      if (!String(answered).startsWith(PING_ID)) this.onmessage?.(message);
    };
  }

  start(): Promise<void> {
    return this.#sdk.start();
  }

  setProtocolVersion(version: string): void {
    this.#sdk.setProtocolVersion(version);
    this.#heartbeat ??= setInterval(() => this.#hasStream || this.#ping(), HEARTBEAT_MS).unref();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const id = "method" in message && "id" in message ? message.id : undefined;
    if (id !== undefined) this.#awaited.add(id);
    try {
      // A stream that can be resumed may end early, and the SDK then asks for the rest.
      await this.#sdk.send(message, { onresumptiontoken: () => this.#awaited.delete(id as RequestId) });
    } catch (error) {
      this.#awaited.delete(id as RequestId);
      if (this.#wantsSignIn || error instanceof UnauthorizedError) return this.#end(this.#refusal(error));
      if (this.#isClosed || id === undefined || String(id).startsWith(PING_ID)) return;
      const isMalformed = error instanceof SyntaxError || /ZodError/.test((error as Error).name);
      const reason = isMalformed
        ? "The server's answer is not valid in MCP. It must have a result that is an object, or an error."
        : `The server refused the request: ${describe(error)}`;
      this.onmessage?.(noAnswer(id, reason));
    }
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#heartbeat);
    // Closing aborts the goodbye, which a server that hangs would never answer.
    const timer = setTimeout(() => this.#sdk.close(), GOODBYE_MS);
    if (!this.ending) await this.#sdk.terminateSession().catch(() => {});
    clearTimeout(timer);
    await this.#sdk.close();
    this.onclose?.();
  }

  #end(ending: Ending): void {
    if (this.#isClosed) return;
    this.ending = ending;
    void this.close();
  }

  #refusal(error: unknown): Ending {
    const signInUrl = this.signIn?.url;
    if (error instanceof UnauthorizedError && signInUrl)
      return { reason: "The server wants you to sign in.", signInUrl };
    const reason = this.signIn
      ? `The server wants a sign-in (401), and OAuth failed: ${describe(error)}`
      : "The server wants a sign-in (401). Pass a token that it accepts with --header.";
    return { reason };
  }

  #ping(): void {
    void this.send({ jsonrpc: "2.0", id: `${PING_ID}${this.#pings++}`, method: "ping" });
  }

  async #fetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
    const headers = new Headers(init.headers);
    // The user's headers are for the server. Its authorization server may be somebody else's.
    if (new URL(address).origin === this.url.origin)
      this.headers.forEach((value, name) => headers.set(name, value));
    // The SDK gives its signal to MCP requests, and none to those of OAuth.
    if (!init.signal) return fetch(address, { ...init, headers });

    const response = await fetch(address, { ...init, headers }).catch((error) => {
      this.#end({ reason: `The server could not be reached: ${describe(error)}`, mayReturn: true });
      throw error;
    });
    this.#wantsSignIn = response.status === 401;
    const isStream = response.ok && /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
    const id = typeof init.body === "string" ? JSON.parse(init.body).id : undefined;
    if (isStream)
      return init.method === "GET" ? this.#watchStream(response) : this.#watchAnswer(response, id);
    this.#judgeStatus(response.status, id, headers.has("mcp-session-id"));
    return response;
  }

  /** These statuses can be about one request. It takes a ping to tell whether the server has gone. */
  #judgeStatus(status: number, id: RequestId | undefined, hasSession: boolean): void {
    // The protocol says 404 for a session that is over, and many servers say 400.
    const isForgotten = hasSession && (status === 400 || status === 404);
    const isDownBehindProxy = status >= 502 && status <= 504;
    if (this.#isClosed || (!isForgotten && !isDownBehindProxy)) return;
    const isCertain =
      String(id).startsWith(PING_ID) || !this.#heartbeat || (status === 404 && id !== undefined);
    if (!isCertain) return this.#ping();
    const reason = isForgotten
      ? "The server no longer knows this session. It has probably restarted."
      : `The server could not be reached: its proxy answers ${status}.`;
    this.#end({ reason, mayReturn: true });
  }

  #watchStream(response: Response): Response {
    this.#hasStream = true;
    return onEnd(response, () => {
      this.#hasStream = false;
      if (!this.#isClosed) this.#ping();
    });
  }

  #watchAnswer(response: Response, id: RequestId): Response {
    return onEnd(response, () => {
      if (!this.#awaited.delete(id) || this.#isClosed || String(id).startsWith(PING_ID)) return;
      this.onmessage?.(noAnswer(id, "The server's response ended without a valid answer."));
      this.#ping();
    });
  }
}

/** The same response. `ended` is called when its body has ended or broken off. */
function onEnd(response: Response, ended: () => void): Response {
  const { readable, writable } = new TransformStream();
  const later = (): unknown => setTimeout(ended, READER_LAG_MS);
  response.body?.pipeTo(writable).then(later, later);
  return new Response(readable, response);
}

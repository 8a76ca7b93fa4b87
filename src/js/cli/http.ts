import {
  type JSONRPCMessage,
  type JSONRPCRequest,
  PROTOCOL_VERSION_META_KEY,
  type RequestId,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import type { Fetch } from "../server/guarded-fetch.js";
import { HANDSHAKE_REFUSALS } from "../shared/era.js";
import { needsSignIn } from "../shared/sign-in.js";
import type { Ending } from "./dev-config.js";
import { paramHeaders } from "./param-headers.js";
import { describe, noAnswer, parseOrNothing, type Upstream } from "./upstream.js";

/** How often a server is pinged if it keeps no stream open whose end would show that it has gone. */
const HEARTBEAT_MS = 5000;
const PING_ID = "casement-ping-";
const GOODBYE_MS = 1000;

/** The SDK's Streamable HTTP transport, which by itself never says that its server has gone. */
export class HttpUpstream implements Upstream {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  ending?: Ending;
  readonly #sdk: StreamableHTTPClientTransport;
  /** The requests that await an answer, each with the way to hang up on it. */
  readonly #awaited = new Map<RequestId | undefined, AbortController>();
  readonly #inputSchemas = new Map<unknown, unknown>();
  /** What each request carries in place of a session, if the server speaks 2026-07-28 or later. */
  #envelope?: Record<string, unknown>;
  #heartbeat?: NodeJS.Timeout;
  #pings = 0;
  #hasStream = false;
  #hasSession = false;
  #refusing?: Promise<void>;
  #isClosed = false;

  /** `beginSignIn` gives the page to sign in at, where `transmit` is an account's. */
  constructor(
    url: URL,
    private readonly transmit: Fetch,
    private readonly beginSignIn?: () => Promise<URL>,
  ) {
    this.#sdk = new StreamableHTTPClientTransport(url, {
      fetch: (address, init) => this.#fetch(address, init),
    });
    this.#sdk.onmessage = (message) => {
      const answered = "method" in message ? undefined : message.id;
      this.#awaited.delete(answered);
      const tools = "result" in message && message.result.tools;
      if (Array.isArray(tools))
        for (const tool of tools) this.#inputSchemas.set(tool?.name, tool?.inputSchema);
      if (!String(answered).startsWith(PING_ID)) this.onmessage?.(message);
    };
  }

  get isSessionless(): boolean {
    return !this.#hasSession;
  }

  start(): Promise<void> {
    return this.#sdk.start();
  }

  setProtocolVersion(version: string): void {
    this.#sdk.setProtocolVersion(version);
    this.#startHeartbeat();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ("method" in message && "id" in message) return this.#request(message);
    if (this.#envelope && "method" in message && message.method === "notifications/cancelled") {
      // In that era, hanging up is the only way to cancel.
      const id = message.params?.requestId as RequestId;
      this.#awaited.get(id)?.abort();
      return void this.#awaited.delete(id);
    }
    await this.#sdk.send(message).catch((error) => this.#endIfRefused(error));
  }

  async #request(request: JSONRPCRequest): Promise<void> {
    const { id, method, params } = request;
    if (method === "server/discover" && params?._meta?.[PROTOCOL_VERSION_META_KEY]) {
      this.#envelope = params._meta;
      this.#startHeartbeat();
    }
    const hangUp = new AbortController();
    this.#awaited.set(id, hangUp);
    const answer = (message: JSONRPCMessage): boolean => {
      const isWanted = this.#awaited.delete(id) && !this.#isClosed && !String(id).startsWith(PING_ID);
      if (isWanted) this.onmessage?.(message);
      return isWanted;
    };
    const schema = this.#envelope && method === "tools/call" && this.#inputSchemas.get(params?.name);
    try {
      await this.#sdk.send(request, {
        requestSignal: hangUp.signal,
        headers: Object.fromEntries(schema ? paramHeaders(schema, params?.arguments) : []),
        onRequestStreamEnd: () =>
          answer(noAnswer(id, "The server's response ended without a valid answer.")) && this.#ping(),
      });
    } catch (error) {
      await this.#endIfRefused(error);
      answer(failureOf(id, error));
    }
  }

  #startHeartbeat(): void {
    this.#heartbeat ??= setInterval(() => this.#hasStream || this.#ping(), HEARTBEAT_MS).unref();
  }

  async #endIfRefused(error: unknown): Promise<void> {
    if (needsSignIn(error) || Object(error).status === 401)
      await (this.#refusing ??= this.#refusal().then((ending) => this.#end(ending)));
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

  async #refusal(): Promise<Ending> {
    if (!this.beginSignIn)
      return { reason: "The server wants a sign-in (401). Pass a token that it accepts with --header." };
    try {
      return { reason: "The server wants you to sign in.", signInUrl: (await this.beginSignIn()).href };
    } catch (error) {
      return { reason: `The server wants a sign-in (401), and OAuth failed: ${describe(error)}` };
    }
  }

  #ping(): void {
    const ping = this.#envelope
      ? { method: "server/discover", params: { _meta: this.#envelope } }
      : { method: "ping" };
    void this.#request({ jsonrpc: "2.0", id: `${PING_ID}${this.#pings++}`, ...ping });
  }

  async #fetch(address: string | URL, init: RequestInit = {}): Promise<Response> {
    if (init.method === "DELETE") return this.transmit(address, init);
    const response = await this.transmit(address, init).catch((error) => {
      if (needsSignIn(error)) throw error;
      const reason = `The server could not be reached: ${describe(error)}`;
      if (!init.signal?.aborted) this.#end({ reason, mayReturn: true });
      throw error;
    });
    this.#hasSession ||= response.ok && response.headers.has("mcp-session-id");
    const isStream = response.ok && /^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
    const id = typeof init.body === "string" ? JSON.parse(init.body).id : undefined;
    if (isStream) return init.method === "GET" ? this.#watchStream(response) : response;
    this.#judgeStatus(response.status, id);
    return response;
  }

  /** These statuses can be about one request. It takes a ping to tell whether the server has gone. */
  #judgeStatus(status: number, id: RequestId | undefined): void {
    // The protocol says 404 for a session that is over, and many servers say 400.
    const isForgotten = this.#hasSession && (status === 400 || status === 404);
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
    const ended = (): void => {
      this.#hasStream = false;
      if (!this.#isClosed) this.#ping();
    };
    const { readable, writable } = new TransformStream();
    response.body?.pipeTo(writable).then(ended, ended);
    return new Response(readable, response);
  }
}

/** The answer to a request that the SDK could not complete. */
function failureOf(id: RequestId, thrown: unknown): JSONRPCMessage {
  // The SDK throws for an error status even where the body is the server's own answer.
  const { id: answered, error } = Object(parseOrNothing(Object(thrown).data?.text));
  if (typeof error?.code === "number" && (answered === id || HANDSHAKE_REFUSALS.includes(error.code)))
    return { jsonrpc: "2.0", id, error: { ...error, message: String(error.message) } };
  const isMalformed = thrown instanceof SyntaxError || /ZodError/.test((thrown as Error).name);
  const reason = isMalformed
    ? "The server's answer is not valid in MCP. It must have a result that is an object, or an error."
    : `The server refused the request: ${describe(thrown)}`;
  return noAnswer(id, reason);
}

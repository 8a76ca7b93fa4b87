// The official clients wait out a request's whole time on a server that has died or hangs.
import { CasementError } from "./error.js";
import { pause } from "./pause.js";

/** After this long with no answer, a server is pinged before it is sent more. */
const QUIET_MS = 2000;
const PING_MS = 10_000;

interface Message {
  jsonrpc: "2.0";
  id?: unknown;
  method?: string;
  params?: { requestId?: unknown };
  error?: { code: number; message: string };
}

/** What is used of the official clients, where it is there. */
export interface WatchedClient {
  getProtocolEra?(): string | undefined;
  ping?(options: object): Promise<unknown>;
  discover?(options: object): Promise<unknown>;
  transport?: {
    send(message: Message, options?: { onRequestStreamEnd?(): void }): Promise<void>;
    onmessage?(message: Message, extra?: unknown): void;
  };
}

export const unreachable = (why: string): CasementError =>
  new CasementError("client-unreachable", `The server cannot be reached: ${why}.`, "Check that it is up.");

/** Fails a request once the 2.x transport says that its response has ended and cannot be resumed. */
export function failCutRequests({ transport }: WatchedClient): void {
  if (!transport?.onmessage) return;
  const { send, onmessage } = transport;
  const awaited = new Set<unknown>();
  transport.onmessage = (message, extra) => {
    if (!message.method) awaited.delete(message.id);
    onmessage.call(transport, message, extra);
  };
  transport.send = async (message, options) => {
    const { id, method, params } = message;
    if (method === "notifications/cancelled") awaited.delete(params?.requestId);
    if (!method || id === undefined || options?.onRequestStreamEnd)
      return send.call(transport, message, options);
    // The core knows a closed connection by this code and these last words.
    const error = { code: -32000, message: "The response was cut: Connection closed" };
    const onRequestStreamEnd = (): void => {
      if (awaited.has(id)) transport.onmessage?.({ jsonrpc: "2.0", id, error });
    };
    awaited.add(id);
    try {
      await send.call(transport, message, { ...options, onRequestStreamEnd });
    } catch (thrown) {
      awaited.delete(id);
      throw thrown;
    }
  };
}

/** Whether one connection's server still answers. */
export class Liveness {
  #client: WatchedClient;
  #heardAt = performance.now();
  #calls = 0;
  #pinging?: Promise<boolean>;

  constructor(client: WatchedClient) {
    this.#client = client;
  }

  /** A server with one thread answers no ping while it runs a tool, so silence then says nothing. */
  async hangs(): Promise<boolean> {
    if (this.#calls > 0 || performance.now() - this.#heardAt < QUIET_MS) return false;
    return (this.#pinging ??= this.#missesPing().finally(() => (this.#pinging = undefined)));
  }

  async during<Answer>(isCall: boolean, request: Promise<Answer>): Promise<Answer> {
    if (isCall) this.#calls++;
    try {
      const answer = await request;
      this.#heardAt = performance.now();
      return answer;
    } finally {
      if (isCall) this.#calls--;
    }
  }

  async #missesPing(): Promise<boolean> {
    const client = this.#client;
    const ping = client.getProtocolEra?.() === "modern" ? client.discover : client.ping;
    if (!client.transport || !ping) return false;
    const [done, late] = [new AbortController(), new AbortController()];
    pause(PING_MS, done.signal).then(
      () => late.abort(),
      () => {},
    );
    // A refusal is an answer, and any other failure is the request's to meet and explain.
    await ping.call(client, { signal: late.signal }).catch(() => {});
    done.abort();
    return late.signal.aborted;
  }
}

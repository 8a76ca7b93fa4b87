// Sends requests to the one route that is being checked.
import type { Answer } from "../../shared/route.js";
import type { JsonObject } from "../../shared/types/mcp.js";
import { describe } from "../upstream.js";

const PATIENCE_MS = 30_000;

export interface Reply extends Answer {
  /** 0 if the connection failed. `text` then says why. */
  status: number;
  text: string;
  result?: JsonObject;
}

export const rpc = (method: string, params: object = {}): string =>
  JSON.stringify({ jsonrpc: "2.0", id: 0, method, params });

function answerIn(text: string): Pick<Reply, "result" | "error"> {
  try {
    const { result, error } = JSON.parse(text);
    return { result: result ?? undefined, error: error ?? undefined };
  } catch {
    return {};
  }
}

export class Probe {
  constructor(
    private readonly url: URL,
    private readonly headers: Headers,
  ) {}

  post(body: BodyInit, headers: Record<string, string> = {}): Promise<Reply> {
    const init = { method: "POST", body, duplex: "half" };
    return this.#send(this.url, init, { "content-type": "application/json", ...headers });
  }

  ask(method: string, params?: object): Promise<Reply> {
    return this.post(rpc(method, params));
  }

  get(uri: string, headers: Record<string, string> = {}): Promise<Reply> {
    const url = new URL(this.url);
    url.searchParams.set("uri", uri);
    return this.#send(url, {}, headers);
  }

  async #send(url: URL, init: RequestInit, own: Record<string, string>): Promise<Reply> {
    const headers = new Headers(this.headers);
    for (const [name, value] of Object.entries({ accept: "application/json", ...own }))
      headers.set(name, value);
    try {
      // A redirect would lead to an address that the user did not name.
      const signal = AbortSignal.timeout(PATIENCE_MS);
      const response = await fetch(url, { ...init, headers, redirect: "manual", signal });
      const text = await response.text();
      return { status: response.status, text, ...answerIn(text) };
    } catch (error) {
      return { status: 0, text: describe(error) };
    }
  }
}

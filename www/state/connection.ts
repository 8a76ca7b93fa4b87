import type { Client } from "@modelcontextprotocol/client";
import type { Ending } from "../../src/js/cli/dev-config.js";
import { explain } from "../../src/js/cli/explain.js";
import { connect } from "./backend.js";

const RETRY_MS = 1000;

interface Listener {
  opened(client: Client, hasReturned: boolean): void;
  ended(ending: Ending): void;
}

/** The line to one server. It is opened again by itself if the server may come back. */
export class Connection {
  client?: Client;
  /** Why there is no client. It stays while the page tries again. */
  ending?: Ending;
  #life = new AbortController();
  #retry?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly sourceId: string,
    private readonly listener: Listener,
  ) {}

  /** Resolves once it is open, or has failed. */
  open(): Promise<void> {
    this.ending = undefined;
    return this.#dial();
  }

  close(): void {
    clearTimeout(this.#retry);
    this.#life.abort();
    this.client = undefined;
  }

  async #dial(): Promise<void> {
    this.close();
    const { signal } = (this.#life = new AbortController());
    try {
      const client = await connect(this.sourceId, signal, (ending) => this.#end(ending));
      if (signal.aborted) return;
      const hasReturned = this.ending !== undefined;
      [this.client, this.ending] = [client, undefined];
      this.listener.opened(client, hasReturned);
    } catch (error) {
      if (!signal.aborted) this.#end({ reason: explain(error).message });
    }
  }

  #end(ending: Ending): void {
    this.ending = ending;
    this.listener.ended(ending);
    this.close();
    if (ending.mayReturn) this.#retry = setTimeout(() => this.#dial(), RETRY_MS);
  }
}

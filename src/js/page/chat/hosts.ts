import type { Host, HostOptions } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { createLazyHost } from "../lazy/host.js";

/** Until the chat has started, as on a server, there are only the options. */
export interface HostState {
  options?: HostOptions;
  host?: Host;
  error?: Error & Diagnostic;
  /** Comes with `error`, and tries again to make the host. */
  retry?(): void;
}

type ContextChanges = Parameters<Host["setContext"]>[0];

/** A chat's hosts by their keys. The only server of a chat that has no keys is under "". */
export class Hosts {
  #states = new Map<string, HostState>();
  #context: ContextChanges = {};
  #isStarted = false;
  #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get(key: string): HostState | undefined {
    return this.#states.get(key);
  }

  keysWith(option: keyof HostOptions): string[] {
    return [...this.#states].flatMap(([key, { options }]) => (options?.[option] ? [key] : []));
  }

  started(): [string, Host][] {
    return [...this.#states].flatMap(([key, { host }]): [string, Host][] => (host ? [[key, host]] : []));
  }

  async set(key: string, options: HostOptions | undefined): Promise<void> {
    const closing = this.#states.get(key)?.host?.close();
    if (options) this.#states.set(key, this.#isStarted ? this.#open(key, options) : { options });
    else this.#states.delete(key);
    this.#onChange();
    await closing;
  }

  /** For hosts that are made later too. */
  setContext(changes: ContextChanges): void {
    this.#context = { ...this.#context, ...changes };
    for (const [, host] of this.started()) host.setContext(changes);
  }

  /** Makes every host, or closes every one. Their options stay, so this can be undone. */
  async run(isStarted: boolean): Promise<void> {
    if (this.#isStarted === isStarted) return;
    this.#isStarted = isStarted;
    await Promise.all([...this.#states].map(([key, { options }]) => this.set(key, options)));
  }

  #open(key: string, options: HostOptions): HostState {
    const host = createLazyHost(options, (error) => {
      if (!error || this.#states.get(key)?.host !== host) return;
      this.#states.set(key, { options, error, retry: () => this.#retryAll() });
      this.#onChange();
    });
    host.setContext(this.#context);
    return { host, options };
  }

  /** They share the wasm, so they mostly fail together. */
  #retryAll(): void {
    for (const [key, { options, error }] of this.#states) if (error) void this.set(key, options);
  }
}

import type { Host, HostOptions } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { createLazyHost } from "../lazy/host.js";

/** On a server there are only the options. */
export interface HostState {
  options?: HostOptions;
  host?: Host;
  error?: Error & Diagnostic;
  /** Comes with `error`, and tries again to make the host. */
  retry?(): void;
}

/** A chat's hosts by their keys. The only server of a chat that has no keys is under "". */
export class Hosts {
  #states = new Map<string, HostState>();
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
    if (options) this.#states.set(key, this.#open(key, options));
    else this.#states.delete(key);
    this.#onChange();
    await closing;
  }

  #open(key: string, options: HostOptions): HostState {
    // A page that is rendered on a server starts its hosts in the browser.
    if (typeof document === "undefined") return { options };
    const host = createLazyHost(options, (error) => {
      if (!error || this.#states.get(key)?.host !== host) return;
      const state: HostState = { options, error, retry: () => this.#retryAll() };
      this.#states.set(key, state);
      this.#failed.push(() => this.#states.get(key) === state && this.set(key, options));
      this.#onChange();
    });
    return { host, options };
  }

  /** They share the wasm, so they mostly fail together. */
  #failed: (() => unknown)[] = [];

  #retryAll(): void {
    for (const retry of this.#failed.splice(0)) retry();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#states.keys()].map((key) => this.set(key, undefined)));
  }
}

// The hosts of `createHosts`, one for each user and server.
import { CasementError } from "../shared/error.js";
import { fingerprint, withLatestFunctions } from "../shared/live-options.js";
import { processWide } from "../shared/process-wide.js";
import { openHost } from "./host.js";
import { insideOf } from "./inside.js";
import type { ServerHost, ServerHostOptions } from "./types.js";

type Shared = Pick<ServerHostOptions, "user" | "secret" | "store" | "wasm">;

interface Entry {
  /** Changes with anything but the identity of a function. */
  settings: string;
  /** The newest options, whose functions the host calls. */
  latest: ServerHostOptions;
  opening: Promise<ServerHost>;
  host?: ServerHost;
  usedAt: number;
}

export interface PoolLimits {
  hosts: number;
  idleMs: number;
}

const madeHere = new Map<string, number>();

const full = (): CasementError =>
  new CasementError("hosts-full", "Every host that this process may keep is at work.", "Raise mostHosts.");

export class Pool {
  /** The least recently used first. */
  #entries: Map<string, Entry>;
  #limits: PoolLimits;

  /**
   * Next.js runs `createHosts` once in each route's copy of this package, and a widget must reach the
   * connection that the model used. So the first pool of one `product` is the same in every copy, and
   * so is the second. Two that one copy makes stay apart.
   */
  constructor(product: string, limits: PoolLimits) {
    const number = (madeHere.get(product) ?? 0) + 1;
    madeHere.set(product, number);
    const pools = processWide("pools", () => new Map<string, WeakRef<Map<string, Entry>>>());
    this.#entries = pools.get(`${number} ${product}`)?.deref() ?? new Map();
    pools.set(`${number} ${product}`, new WeakRef(this.#entries));
    this.#limits = limits;
  }

  host(key: string, options: ServerHostOptions, shared: Shared): Promise<ServerHost> {
    const name = JSON.stringify([shared.user, key]);
    const settings = fingerprint({ ...options, secret: shared.secret });
    const known = this.#entries.get(name);
    this.#entries.delete(name);
    const isCurrent = known?.settings === settings && !known.host?.isClosed;
    // One that is at work rests by itself once it is idle.
    if (known?.host && !isCurrent) insideOf(known.host).rest();
    this.#makeRoom();
    if (!isCurrent && this.#entries.size >= this.#limits.hosts) throw full();
    const entry = isCurrent ? known : this.#open(name, settings, options, shared);
    this.#entries.set(name, Object.assign(entry, { latest: options, usedAt: Date.now() }));
    return entry.opening;
  }

  async close(): Promise<void> {
    const entries = [...this.#entries.values()];
    this.#entries.clear();
    await Promise.allSettled(entries.map(async ({ opening }) => (await opening).close()));
  }

  #open(name: string, settings: string, options: ServerHostOptions, shared: Shared): Entry {
    const entry = { settings, latest: options, usedAt: Date.now() } as Entry;
    const live = { ...withLatestFunctions(() => entry.latest), ...shared };
    entry.opening = openHost(live, this.#limits);
    entry.opening.then(
      (host) => (entry.host = host),
      () => this.#entries.get(name) === entry && this.#entries.delete(name),
    );
    return entry;
  }

  /** A turn that still holds a host which is dropped here wakes it again, and so loses nothing. */
  #makeRoom(): void {
    for (const [name, { host, usedAt }] of this.#entries) {
      const isFull = this.#entries.size >= this.#limits.hosts;
      if (!isFull && Date.now() - usedAt < 2 * this.#limits.idleMs) return;
      if (host && insideOf(host).rest()) this.#entries.delete(name);
    }
  }
}

import { RpcError } from "./errors.js";

const MOST_WAITING_PER_LANE = 8;
/** Half of a call's default time limit, so that a call that starts has time to finish. */
const MOST_WAIT_MS = 30_000;

export interface Job<Value> {
  /** Lanes take turns. */
  lane: string;
  /** How many requests it would make if it started now. Default 1; at most 4. */
  cost?: () => number;
  start(): Promise<Value>;
  signal?: AbortSignal;
}

type Waiting = Pick<Job<unknown>, "cost"> & { start(): void; refuse(): void };
type Charge = { requests: number } | { holdMs: number };

const busy = () =>
  new RpcError(-32000, "Too many calls are waiting for the gateway's rate limit. Try again later.");

/**
 * A token bucket. A quarter of the allowance may go at once and the rest is spread evenly, so no
 * minute holds more than `perMinute`, and a steady caller never meets a silent minute.
 */
export class Queue {
  #lanes = new Map<string, Set<Waiting>>();
  /** When the bucket will be full again. */
  #fullAt = 0;
  #heldUntil = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #otherTabs: BroadcastChannel | undefined;

  constructor(
    name: string,
    public perMinute: number,
  ) {
    // In Node an open channel would keep the process alive.
    if (!globalThis.document) return;
    this.#otherTabs = new BroadcastChannel(`casement ${name}`);
    this.#otherTabs.addEventListener("message", ({ data }) => this.#charge(data));
  }

  run<Value>({ lane, cost, start, signal }: Job<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const waiting = this.#lanes.get(lane) ?? new Set();
      if (waiting.size >= MOST_WAITING_PER_LANE || this.#heldUntil > performance.now() + MOST_WAIT_MS)
        throw busy();
      const leave = () => {
        clearTimeout(deadline);
        signal?.removeEventListener("abort", entry.refuse);
        waiting.delete(entry);
        if (!waiting.size) this.#lanes.delete(lane);
      };
      const entry: Waiting = {
        cost,
        start() {
          leave();
          resolve(start());
        },
        refuse() {
          leave();
          reject(signal?.aborted ? signal.reason : busy());
        },
      };
      const deadline = setTimeout(entry.refuse, MOST_WAIT_MS);
      signal?.addEventListener("abort", entry.refuse);
      this.#lanes.set(lane, waiting.add(entry));
      this.#advance();
    });
  }

  /** Starts nothing for this long. Each further refusal would bring a lockout nearer. */
  hold(holdMs: number): void {
    this.#share({ holdMs });
  }

  get #burst(): number {
    return Math.max(4, Math.floor(this.perMinute / 4));
  }

  get #intervalMs(): number {
    return 60_000 / (this.perMinute - this.#burst);
  }

  #share(charge: Charge): void {
    this.#charge(charge);
    this.#otherTabs?.postMessage(charge);
  }

  #charge(charge: Charge): void {
    const now = performance.now();
    if ("holdMs" in charge) this.#heldUntil = Math.max(this.#heldUntil, now + charge.holdMs);
    else this.#fullAt = Math.max(this.#fullAt, now) + charge.requests * this.#intervalMs;
  }

  #advance(): void {
    clearTimeout(this.#timer);
    // A lane that is served goes to the back, where this loop meets it again.
    for (const [lane, waiting] of this.#lanes) {
      const [next] = waiting;
      const requests = next?.cost?.() ?? 1;
      const startAt = Math.max(this.#heldUntil, this.#fullAt - (this.#burst - requests) * this.#intervalMs);
      if (startAt > performance.now()) {
        // The jitter keeps one tab from always winning the next turn.
        const waitMs = startAt - performance.now() + Math.random() * 50;
        this.#timer = setTimeout(() => this.#advance(), Math.min(waitMs, MOST_WAIT_MS));
        return;
      }
      this.#share({ requests });
      this.#lanes.delete(lane);
      this.#lanes.set(lane, waiting);
      next?.start();
    }
  }
}

const queues = new Map<string, Queue>();

/** The gateway counts by address and by user, so all connections share a queue, at their lowest rate. */
export function sharedQueue(name: string, perMinute: number): Queue {
  const queue = queues.get(name) ?? new Queue(name, perMinute);
  queue.perMinute = Math.min(queue.perMinute, perMinute);
  queues.set(name, queue);
  return queue;
}

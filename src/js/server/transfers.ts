// Threat: a caller that stops sending or reading keeps its bytes in memory for as long as it likes.
// So the transfer that has stood still longest is cut first, and one that moves outlasts any that stall.
// Cost: a very slow reader of a large answer can be cut while the host is under pressure.
import { processWide } from "../shared/process-wide.js";

const MIB = 2 ** 20;
const STALLED_MS = 30_000;
/** Past `PRESSURE_BYTES`, this long a pause is a stall. */
const PAUSE_MS = 1000;
const PRESSURE_BYTES = 64 * MIB;
const MOST_BYTES = 128 * MIB;
/** For all users together. Past it, the one who holds most loses a transfer. */
const MOST_PROCESS_BYTES = 512 * MIB;
/** What a request holds beside its body. Counting it bounds the number of transfers too. */
const OVERHEAD_BYTES = 16 * 1024;

export interface Transfer {
  /** It has made progress, and now holds this many bytes. */
  moved(bytes: number): void;
  /** It holds this many bytes, though it has made no progress. */
  grew(bytes: number): void;
  end(): void;
}

const everyone = processWide("transfers", () => ({ bytes: 0, holders: new Set<Transfers>() }));

/** The request bodies that are being read from one user, and the answers that they have yet to read. */
export class Transfers {
  /** By the way to cut each, with the stillest first. */
  #open = new Map<() => void, { bytes: number; movedAt: number }>();
  #bytes = 0;
  #timer?: ReturnType<typeof setTimeout>;

  get bytes(): number {
    return this.#bytes;
  }

  start(bytes: number, cut: () => void): Transfer {
    const entry = { bytes: 0, movedAt: Date.now() };
    const grew = (bytes: number): void => {
      if (!this.#open.has(cut)) return;
      this.#count(bytes + OVERHEAD_BYTES - entry.bytes);
      entry.bytes = bytes + OVERHEAD_BYTES;
      this.#sweep();
    };
    const moved = (bytes: number): void => {
      if (this.#open.delete(cut)) this.#open.set(cut, entry);
      entry.movedAt = Date.now();
      grew(bytes);
    };
    this.#open.set(cut, entry);
    grew(bytes);
    return { moved, grew, end: () => this.#remove(cut) };
  }

  cutStillest(): void {
    const [cut] = this.#open.keys();
    if (!cut) return;
    this.#remove(cut);
    cut();
  }

  #count(bytes: number): void {
    this.#bytes += bytes;
    everyone.bytes += bytes;
    if (this.#bytes > 0) everyone.holders.add(this);
    else everyone.holders.delete(this);
  }

  #remove(cut: () => void): void {
    this.#count(-(this.#open.get(cut)?.bytes ?? 0));
    this.#open.delete(cut);
    if (this.#open.size > 0) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #sweep(): void {
    for (const { movedAt } of this.#open.values()) {
      const isFull = this.#bytes > MOST_BYTES && this.#open.size > 1;
      if (!isFull && Date.now() - movedAt < (this.#bytes > PRESSURE_BYTES ? PAUSE_MS : STALLED_MS)) break;
      this.cutStillest();
    }
    while (everyone.bytes > MOST_PROCESS_BYTES)
      [...everyone.holders].reduce((most, next) => (next.bytes > most.bytes ? next : most)).cutStillest();
    if (this.#timer || this.#open.size === 0) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      this.#sweep();
    }, PAUSE_MS);
    this.#timer.unref?.();
  }
}

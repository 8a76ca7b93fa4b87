// Threat: a caller that stops sending or reading keeps its bytes in memory for as long as it likes.
// So the transfer that has stood still longest is cut first, and one that moves outlasts any that stall.
// Cost: a very slow reader of a large answer can be cut while the host is under pressure.

const MIB = 2 ** 20;
const STALLED_MS = 30_000;
/** Past `PRESSURE_BYTES`, this long a pause is a stall. */
const PAUSE_MS = 1000;
const PRESSURE_BYTES = 64 * MIB;
const MOST_BYTES = 128 * MIB;
const MOST_TRANSFERS = 256;

export interface Transfer {
  /** It has made progress, and now holds this many bytes. */
  moved(bytes: number): void;
  end(): void;
}

/** The request bodies that a host is reading, and the answers that callers have yet to read. */
export class Transfers {
  /** By the way to cut each, with the stillest first. */
  #open = new Map<() => void, { bytes: number; movedAt: number }>();
  #timer?: ReturnType<typeof setTimeout>;

  start(bytes: number, cut: () => void): Transfer {
    const set = (bytes: number): void => {
      this.#open.set(cut, { bytes, movedAt: Date.now() });
      this.#sweep();
    };
    set(bytes);
    return {
      moved: (bytes) => void (this.#open.delete(cut) && set(bytes)),
      end: () => void this.#open.delete(cut),
    };
  }

  #sweep(): void {
    let total = 0;
    for (const { bytes } of this.#open.values()) total += bytes;
    for (const [cut, { bytes, movedAt }] of this.#open) {
      const isFull = this.#open.size > MOST_TRANSFERS || (total > MOST_BYTES && this.#open.size > 1);
      if (!isFull && Date.now() - movedAt < (total > PRESSURE_BYTES ? PAUSE_MS : STALLED_MS)) break;
      this.#open.delete(cut);
      total -= bytes;
      cut();
    }
    if (this.#timer || this.#open.size === 0) return;
    this.#timer = setTimeout(() => ((this.#timer = undefined), this.#sweep()), PAUSE_MS);
    this.#timer.unref?.();
  }
}

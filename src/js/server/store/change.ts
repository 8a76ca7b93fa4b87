import { storeFailed } from "./guarded.js";
import type { Store } from "./types.js";

/** A write is lost only to another that has succeeded, and few writers meet at one key. */
const MOST_TRIES = 16;

/** A value as it was last seen. Knowing it saves the next change a read. */
export type Seen = { text: string | undefined };
export const UNWRITTEN: Seen = { text: undefined };

type Write = { text: string; expiresAt: number };

/**
 * Changes one value, which other instances may change too. `next` runs again if one of them came first,
 * and gives nothing to leave the value as it is.
 */
export async function change(
  store: Store,
  key: string,
  next: (seen: Seen) => Write | undefined | Promise<Write | undefined>,
  known?: Seen,
): Promise<{ before: Seen; after: Seen }> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const before = tries === 0 && known ? known : { text: await store.get(key) };
    const write = await next(before);
    if (!write) return { before, after: before };
    if (await store.compareAndSet(key, before.text, write.text, write.expiresAt))
      return { before, after: { text: write.text } };
  }
  throw storeFailed(new Error("compareAndSet keeps refusing the value that get gives."));
}

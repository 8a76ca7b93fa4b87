import type { Store } from "./types.js";

export interface MemoryStoreOptions {
  /** Of keys and values together. Default 32 million, which is about 100,000 calls. */
  characters?: number;
}

/** A store in this process. When it is full it drops what would expire soonest, which can make no call run. */
export function memoryStore({ characters = 32e6 }: MemoryStoreOptions = {}): Store {
  const entries = new Map<string, { value: string; expiresAt: number }>();
  let used = 0;

  function read(key: string): string | undefined {
    const entry = entries.get(key);
    return entry && entry.expiresAt > Date.now() ? entry.value : undefined;
  }

  function remove(key: string): void {
    const entry = entries.get(key);
    if (entry) used -= key.length + entry.value.length;
    entries.delete(key);
  }

  /** A quarter at once, so that sorting is rare. */
  function makeRoom(): void {
    for (const [key] of [...entries].toSorted(([, a], [, b]) => a.expiresAt - b.expiresAt)) {
      if (used <= characters * 0.75) return;
      remove(key);
    }
  }

  return {
    get: async (key) => read(key),
    async compareAndSet(key, expected, value, expiresAt) {
      if (read(key) !== expected) return false;
      remove(key);
      if (used + key.length + value.length > characters) makeRoom();
      entries.set(key, { value, expiresAt });
      used += key.length + value.length;
      return true;
    },
  };
}

import { isObject } from "./problems.js";

interface Branch<Reader> {
  readers: Set<Reader>;
  below: Map<string, Branch<Reader>>;
}

const newBranch = <Reader>(): Branch<Reader> => ({ readers: new Set(), below: new Map() });

/** Who reads which part of the spec, so that a write reaches only those it concerns. */
export class Readers<Reader> {
  readonly #root = newBranch<Reader>();

  /** Gives the way to stop. */
  add(keys: string[], reader: Reader): () => void {
    const trail = [this.#root];
    let branch = this.#root;
    for (const key of keys) {
      if (!branch.below.has(key)) branch.below.set(key, newBranch());
      trail.push((branch = branch.below.get(key) as Branch<Reader>));
    }
    branch.readers.add(reader);
    return () => {
      branch.readers.delete(reader);
      for (let depth = keys.length; depth > 0; depth--) {
        const { readers, below } = trail[depth] as Branch<Reader>;
        const siblings = trail[depth - 1]?.below;
        const key = keys[depth - 1] as string;
        if (readers.size || below.size || siblings?.get(key) !== trail[depth]) return;
        siblings?.delete(key);
      }
    };
  }

  /** `member` is the key that changed within what the reader reads, unless all of that changed. */
  tell(keys: string[], hear: (reader: Reader, member?: string) => void): void {
    let branch: Branch<Reader> | undefined = this.#root;
    for (const key of keys) {
      for (const reader of branch.readers) hear(reader, key);
      if (!(branch = branch.below.get(key))) return;
    }
    const changed = [branch];
    for (const { readers, below } of changed) {
      for (const reader of readers) hear(reader);
      for (const next of below.values()) changed.push(next);
    }
  }
}

/** The state paths that the expressions in `value` may read. `itemPath` is the repeated item's. */
export function* statePathsIn(value: unknown, itemPath: string | undefined): Iterable<string> {
  if (!isObject(value) && !Array.isArray(value)) return;
  for (const [key, member] of Object.entries(value)) {
    if (typeof member !== "string") yield* statePathsIn(member, itemPath);
    else if (key === "$state" || key === "$bindState") yield member;
    else if (key === "$template")
      for (const [, path] of member.matchAll(/\$\{([^{}]+)\}/g)) yield path as string;
    if (itemPath !== undefined && ["$item", "$bindItem", "$template"].includes(key)) yield itemPath;
  }
}

import type { ListVersions } from "../../shared/route.js";

/** Enough for each instance of a large deployment to have its own version. */
const MOST_REMEMBERED = 256;

/** Tells from the versions on each answer which of the server's lists have changed. */
export class Changes {
  #tools?: string;
  #seen?: Set<string>;

  /** `isToolList`: the answer is the new tool list, so there is no need to ask for it. */
  in({ tools, ...notified }: ListVersions, isToolList: boolean): string[] {
    const changed = tools && this.#tools && tools !== this.#tools && !isToolList ? ["tools"] : [];
    this.#tools = tools ?? this.#tools;

    const isFirst = !this.#seen;
    const seen = (this.#seen ??= new Set());
    for (const [list, version] of Object.entries(notified)) {
      if (!isFirst && !seen.has(version)) changed.push(list);
      seen.delete(version);
      seen.add(version);
    }
    for (const oldest of seen) {
      if (seen.size <= MOST_REMEMBERED) break;
      seen.delete(oldest);
    }
    return changed;
  }
}

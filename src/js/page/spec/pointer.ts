/** The keys that a JSON Pointer names. As in json-render, the first slash may be left out. */
export const keysOf = (path: string): string[] =>
  path === "" || path === "/"
    ? []
    : path
        .replace(/^\//, "")
        .split("/")
        .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));

/** The place that a write changes: the deepest container on its path that exists, and a key in it. */
export interface Place {
  container: Record<string, unknown>;
  key: string;
  /** From the root, ending in `key`. */
  keys: string[];
}

export function placeOf(root: object, wanted: string[]): Place {
  let container = root as Place["container"];
  const keys: string[] = [];
  for (const [depth, written] of wanted.entries()) {
    const key = !Array.isArray(container)
      ? written
      : String(written === "-" ? container.length : Number.parseInt(written, 10));
    keys.push(key);
    const member = Object.hasOwn(container, key) ? container[key] : undefined;
    if (depth === wanted.length - 1 || typeof member !== "object" || !member) break;
    container = member as Place["container"];
  }
  return { container, key: keys.at(-1) ?? "", keys };
}

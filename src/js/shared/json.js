// The JavaScript half of the crate's `Json` type. Nothing here throws.

/** @type {Record<string, number>} */
const KINDS = { boolean: 2, number: 3, string: 4, object: 6, function: 7, bigint: 1, symbol: 1 };

/** @type {(value: unknown) => number} */
export const kind = (value) => (value === null ? 1 : Array.isArray(value) ? 5 : (KINDS[typeof value] ?? 0));

/** @type {(value: any, key: string | number) => unknown} */
export function get(value, key) {
  try {
    return value?.[key];
  } catch {
    return undefined;
  }
}

/** @type {(value: any, key: string | number, member: unknown) => void} */
export function set(value, key, member) {
  if (kind(value) < 5) return;
  if (member === undefined && !Array.isArray(value)) Reflect.deleteProperty(value, key);
  else Reflect.set(value, key, member);
}

/** @type {(value: unknown) => number} */
export const length = (value) => (typeof value === "string" || Array.isArray(value) ? value.length : 0);

/** @type {(value: any) => [string, unknown][]} */
export const entries = (value) =>
  kind(value) === 6 ? Object.keys(value).map((key) => [key, get(value, key)]) : [];

/** @type {(value: unknown, other: unknown) => object} */
export const merged = (value, other) => Object.fromEntries([...entries(value), ...entries(other)]);

/** @type {(value: unknown, earlier: unknown) => object | undefined} */
export function changedSince(value, earlier) {
  const isSame = (/** @type {unknown} */ a, /** @type {unknown} */ b) =>
    a === b || stringify(a) === stringify(b);
  const changes = entries(value).filter(([key, member]) => !isSame(member, get(earlier, key)));
  return changes.length ? Object.fromEntries(changes) : undefined;
}

/** @type {(text: string) => unknown} */
export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** @type {(value: unknown) => string | undefined} */
export function stringify(value) {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

/**
 * A UTF-16 unit takes one to three bytes, so most texts are judged by their length alone.
 * @type {(text: unknown, bytes: number) => boolean}
 */
export const textFits = (text, bytes) =>
  typeof text === "string" &&
  text.length <= bytes &&
  (text.length * 3 <= bytes || new TextEncoder().encode(text).length <= bytes);

/**
 * The budget also ends the walk of a value whose parts are shared many times over.
 * @type {(value: unknown, depth: number, bytes: number) => boolean}
 */
export function isWithin(value, depth, bytes) {
  /** @type {(part: any, room: number) => boolean} */
  const walk = (part, room) => {
    bytes -= 1 + length(part);
    if (bytes < 0 || typeof part !== "object" || !part) return bytes >= 0;
    if (room === 0 || ArrayBuffer.isView(part)) return false;
    if (Array.isArray(part)) return part.every((item) => walk(item, room - 1));
    for (const key in part) {
      bytes -= key.length;
      if (!walk(part[key], room - 1)) return false;
    }
    return true;
  };
  try {
    return walk(value, depth);
  } catch {
    return false;
  }
}

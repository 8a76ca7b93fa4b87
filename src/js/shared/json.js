// The JavaScript half of the crate's `Json`. A value may be the embedder's, with getters that throw
// or a revoked proxy. An exception that crossed the wasm would end every widget, so none is let out.

/** @type {<Value>(read: () => Value) => Value | undefined} */
export function safely(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** @type {Record<string, number>} */
const KINDS = { boolean: 2, number: 3, string: 4, object: 6, function: 7, bigint: 1, symbol: 1 };

/** @type {(value: unknown) => number} */
export const kind = (value) =>
  value === null ? 1 : safely(() => Array.isArray(value)) ? 5 : (KINDS[typeof value] ?? 0);

/** @type {(value: any, key: PropertyKey) => unknown} */
const get = (value, key) => safely(() => value?.[key]);

/** @type {(value: unknown, key: string) => unknown} */
export const member = (value, key) => (kind(value) > 5 ? get(value, key) : undefined);

/** @type {(value: unknown, index: number) => unknown} */
export const item = (value, index) => (kind(value) === 5 ? get(value, index) : undefined);

/** @type {(value: any, key: string | number, member: unknown) => void} */
export const set = (value, key, member) =>
  void safely(() =>
    member === undefined && !Array.isArray(value) ? delete value[key] : (value[key] = member),
  );

/** @type {(value: any) => number} */
export const length = (value) =>
  safely(() => (typeof value === "string" || Array.isArray(value) ? value.length >>> 0 : 0)) ?? 0;

/** @type {(value: any) => [string, unknown][]} */
export const entries = (value) =>
  (kind(value) === 6 && safely(() => Object.keys(value))?.map((key) => [key, get(value, key)])) || [];

/** @type {(pairs: [string, unknown][]) => object} */
export const fromPairs = (pairs) => Object.fromEntries(pairs);

/** What cannot be read stays as it is, and so fails where it is encoded. @type {(value: any) => unknown} */
export const withoutNulls = (value) =>
  (kind(value) === 6 &&
    safely(() => Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null)))) ||
  value;

/** @type {(value: unknown, other: unknown) => object} */
export const merged = (value, other) => Object.fromEntries([...entries(value), ...entries(other)]);

/** Compares contents, in any order of keys. @type {(value: any, other: any) => boolean} */
export const isEqual = (value, other) => !!safely(() => hasSameContents(value, other));

/** @type {typeof isEqual} */
function hasSameContents(value, other) {
  if (value === other) return true;
  if (kind(value) !== kind(other) || typeof value !== "object") return false;
  const keys = Object.keys(value);
  return (
    keys.length === Object.keys(other).length &&
    keys.every((key) => Object.hasOwn(other, key) && hasSameContents(value[key], other[key]))
  );
}

/** @type {(text: unknown) => unknown} */
export const parse = (text) => (typeof text === "string" ? safely(() => JSON.parse(text)) : undefined);

/** @type {(value: unknown) => string | undefined} */
export const stringify = (value) => safely(() => JSON.stringify(value));

/** @type {(texts: string[]) => string | undefined} */
export const concat = (texts) => safely(() => texts.join(""));

/** @type {(text: string, start: number, end: number) => string | undefined} */
export const slice = (text, start, end) => safely(() => text.slice(start, end));

/** @type {(text: string, from: string, to: string) => string | undefined} */
export const replaceAll = (text, from, to) => safely(() => text.replaceAll(from, to));

/**
 * The one export that throws: Rust catches it.
 * @type {(target: unknown, method: Function, args: unknown[]) => unknown}
 */
export const invoke = (target, method, args) => Reflect.apply(method, target, args);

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
  return !!safely(() => walk(value, depth));
}

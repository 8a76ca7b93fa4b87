import { type MutableRefObject, useInsertionEffect, useRef } from "react";

/** The value of the last committed render. It is current before any other effect runs. */
export function useLatest<Value>(value: Value): MutableRefObject<Value> {
  const ref = useRef(value);
  useInsertionEffect(() => void (ref.current = value));
  return ref;
}

type Members = Record<string, unknown>;

const isPlain = (value: unknown): value is Members =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** A copy of `read()` in which each function calls the one that `read()` holds by then. */
export function withLatestFunctions<Value extends object>(read: () => Value): Value {
  const current = read as () => Members;
  const entries = Object.entries(current()).map(([key, value]) => {
    if (typeof value === "function") {
      // A handler that has since been removed refuses, until the host is replaced.
      return [
        key,
        (...args: unknown[]) =>
          current()[key] ? Reflect.apply(current()[key] as never, current(), args) : false,
      ];
    }
    return [key, isPlain(value) ? withLatestFunctions(() => (current()[key] ?? {}) as Members) : value];
  });
  return Object.fromEntries(entries);
}

/** Equal for options that differ only in the identity of their objects and functions. */
export function fingerprint(options: object): string {
  return JSON.stringify(options, (_key, value) => {
    if (typeof value === "function") return "function";
    return typeof value === "object" && value && !isPlain(value) && !Array.isArray(value)
      ? "instance"
      : value;
  });
}

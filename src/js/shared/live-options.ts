// Options that are written anew again and again, as by each render or each request, for a host that lasts.
import { type KnowsRoute, MADE_FROM } from "./route.js";

type Members = Record<string, unknown>;

/** An object literal, from this realm or another. */
const isPlain = (value: unknown): value is Members =>
  typeof value === "object" &&
  value !== null &&
  !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value);

/** A copy of `read()` in which each function calls the one that `read()` holds by then. */
export function withLatestFunctions<Value extends object>(read: () => Value): Value {
  const current = read as () => Members;
  const entries = Object.entries(current()).map(([key, value]) => {
    // A client is one object that a connection belongs to, so it is given as it is.
    if (key === "client") return [key, value];
    if (typeof value === "function") {
      // A handler that has since been removed refuses, until the host is replaced.
      const latest = (...args: unknown[]): unknown =>
        current()[key] ? Reflect.apply(current()[key] as never, current(), args) : false;
      // A function can have members, as `localStore` does.
      return [key, Object.assign(latest, value)];
    }
    return [key, isPlain(value) ? withLatestFunctions(() => (current()[key] ?? {}) as Members) : value];
  });
  return Object.fromEntries(entries);
}

const instances = new WeakMap<object, number>();
let instanceCount = 0;

function identityOf(value: object): string {
  if (!instances.has(value)) instances.set(value, instanceCount++);
  return `instance ${instances.get(value)}`;
}

/**
 * Equal for options that differ only in the identity of their literals and functions. What an
 * instance of a class holds cannot be seen, so another instance counts as a change.
 */
export function fingerprint(options: object): string {
  return JSON.stringify(options, (_key, value) => {
    if (typeof value === "function") return "function";
    if (typeof value !== "object" || !value) return value;
    // A client keeps its functions, and another one may give another user's token.
    const madeFrom = (value as KnowsRoute)[MADE_FROM];
    if (madeFrom) return madeFrom.map((one) => (typeof one === "function" ? identityOf(one) : one));
    return isPlain(value) || Array.isArray(value) ? value : identityOf(value);
  });
}

// Where the browser gives a frame no storage or cookies, it gets some that last for the document.
import { reportLack } from "./reports.js";

/** A library's test for storage takes its item away again at once. @type {(items: Map<string, string>) => void} */
const reportIfKept = (items) => void setTimeout(() => items.size && reportLack("storage"));

/** @type {(shouldLast: boolean) => Storage} */
function memoryStorage(shouldLast) {
  /** @type {Map<string, string>} */
  const items = new Map();
  const members = {
    key: (/** @type {number} */ index) => [...items.keys()][index] ?? null,
    getItem: (/** @type {unknown} */ key) => items.get(String(key)) ?? null,
    setItem(/** @type {unknown} */ key, /** @type {unknown} */ value) {
      items.set(String(key), String(value));
      if (shouldLast) reportIfKept(items);
    },
    removeItem: (/** @type {unknown} */ key) => void items.delete(String(key)),
    clear: () => items.clear(),
    get length() {
      return items.size;
    },
  };
  return new Proxy(Object.setPrototypeOf(members, Storage.prototype), {
    get: (target, key) => (key in target ? target[key] : items.get(String(key))),
    set: (_, key, value) => (members.setItem(key, value), true),
    has: (target, key) => key in target || items.has(String(key)),
    deleteProperty: (_, key) => (members.removeItem(key), true),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor: (_, key) =>
      items.has(String(key))
        ? { value: items.get(String(key)), enumerable: true, configurable: true }
        : undefined,
  });
}

function keepCookiesInMemory() {
  /** @type {Map<string, string>} */
  const cookies = new Map();
  Object.defineProperty(document, "cookie", {
    configurable: true,
    get: () => [...cookies.values()].join("; "),
    set(text) {
      const [pair = ""] = String(text).split(";");
      const name = pair.replace(/=.*/s, "").trim();
      const hasExpired =
        /; *max-age=(0|-)/i.test(text) ||
        Date.parse(/; *expires=([^;]*)/i.exec(text)?.[1] ?? "") < Date.now();
      if (hasExpired) cookies.delete(name);
      else cookies.set(name, pair.trim());
      reportIfKept(cookies);
    },
  });
}

export function provideStorage() {
  for (const name of ["localStorage", "sessionStorage"]) {
    const original = Object.getOwnPropertyDescriptor(window, name)?.get;
    /** @type {Storage | undefined} */
    let storage;
    Object.defineProperty(window, name, {
      get() {
        try {
          storage ??= original?.call(window);
        } catch {
          // The origin is opaque, or the browser blocks storage in frames.
        }
        return (storage ??= memoryStorage(name === "localStorage"));
      },
    });
  }
  if (origin === "null") keepCookiesInMemory();
}

import type { ServerHost } from "./types.js";

const MOST_KEYS = 32;
const keys = new WeakMap<ServerHost, string[]>();

/** The keys under which `aiTools` was given this host. Its route tells them to the page. */
export const keysOf = (host: ServerHost): string[] => keys.get(host) ?? [];

export function addKey(host: ServerHost, key: string): void {
  keys.set(host, [...keysOf(host).filter((known) => known !== key), key].slice(-MOST_KEYS));
}

// Downloads that the script of `headTags` has started. They are handed over, since WebKit does not
// give a preloaded response to `fetch`, and would download each twice.

/** The global that holds them: a `Map` by address, with the core's under "wasm". */
export const STARTED = "casement.started";

/** Each is given once. */
export function takeStarted(key: string): Promise<Response> | undefined {
  const started: Map<string, Promise<Response>> | undefined = Reflect.get(globalThis, Symbol.for(STARTED));
  const response = started?.get(key);
  started?.delete(key);
  return response;
}

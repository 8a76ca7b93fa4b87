// The download of the module. It is apart from the script that runs it, so that it can start first.
import { takeStarted } from "../../shared/started.js";

let download: Promise<Response> | undefined;
let isTaken = false;

function defaultUrl(): string {
  // Bundlers recognise this form of URL, and copy the file.
  const { href } = new URL("./casement.wasm", import.meta.url);
  // Before version 8, Vite's dev server moves this module and leaves the file behind.
  return href.replace("/node_modules/.vite/deps/", "/node_modules/casement/dist/");
}

/** Starts the download, unless the page already has the module or is getting it. */
export function fetchWasm(priority?: RequestPriority): void {
  if (!isTaken)
    (download ??= takeStarted("wasm") ?? (async () => fetch(defaultUrl(), { priority }))()).catch(() => {});
}

/** The module's source, for one attempt to load it. `own` is the embedder's. */
export function takeWasm<Own>(own: Own | undefined): Own | Promise<Response> | string {
  const source = takeStarted("wasm") ?? own ?? download ?? defaultUrl();
  [download, isTaken] = [undefined, true];
  return source;
}

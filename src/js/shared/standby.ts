// A proxy that is loaded before the core can name one, so that its page and the widget's process are there in time.

/** On an element that holds a hidden frame. While there is one, the processes are running. */
export const STANDBY_ATTRIBUTE = "data-casement-standby";
export const STANDBY_MS = 10_000;
/** WebKit's `navigator.vendor`. It has no process to start, and after such a frame it loads the proxy's page anew. */
export const NO_STANDBY_VENDOR = "Apple Computer, Inc.";

/** What the core writes for a widget with no grants. A test holds the two equal. */
const QUERY = {
  csp: '{"connectDomains":[],"resourceDomains":[],"frameDomains":[],"baseUriDomains":[]}',
  policy:
    "default-src 'none'; script-src 'unsafe-inline' 'report-sample'; style-src 'unsafe-inline'; img-src data:; " +
    "font-src data:; media-src data:; connect-src 'none'; frame-src 'none'; form-action 'none'; object-src 'none'",
};

/**
 * The frame's properties. Nothing for a wildcard, under which each widget has a site that only the core
 * can name. Its origin is opaque, so Chromium starts the process that the widget itself will get. One with
 * the proxy's own origin, or a frame inside it, cost more time than it saved.
 */
export function standbyFrame(sandboxUrl: string | undefined): object | undefined {
  if (!sandboxUrl || !/^https?:\/\/[^*]+$/.test(sandboxUrl) || !URL.canParse(sandboxUrl)) return undefined;
  const src = new URL(sandboxUrl);
  for (const [name, value] of Object.entries(QUERY)) src.searchParams.set(name, value);
  return { sandbox: "allow-scripts", referrerPolicy: "origin", src: src.href };
}

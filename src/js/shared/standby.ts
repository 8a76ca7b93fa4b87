// A proxy that is loaded before the core can name one, so that its page and its processes are there in time.

/** On an element that holds a hidden frame. While there is one, the processes are running. */
export const STANDBY_ATTRIBUTE = "data-casement-standby";
/** Has the proxy start an empty frame, which a browser may give another process. */
export const STANDBY_HASH = "#standby";
export const STANDBY_MS = 10_000;

/** What the core writes for a widget with no grants. A test holds the two equal. */
const QUERY = {
  csp: '{"connectDomains":[],"resourceDomains":[],"frameDomains":[],"baseUriDomains":[]}',
  policy:
    "default-src 'none'; script-src 'unsafe-inline' 'report-sample'; style-src 'unsafe-inline'; img-src data:; " +
    "font-src data:; media-src data:; connect-src 'none'; frame-src 'none'; form-action 'none'; object-src 'none'",
};

/** Nothing for a wildcard, under which each widget has a site that only the core can name. */
export function standbyUrl(sandboxUrl: string | undefined): URL | undefined {
  if (!sandboxUrl || !/^https?:\/\/[^*]+$/.test(sandboxUrl) || !URL.canParse(sandboxUrl)) return undefined;
  const url = new URL(sandboxUrl);
  for (const [name, value] of Object.entries(QUERY)) url.searchParams.set(name, value);
  url.hash = STANDBY_HASH;
  return url;
}

// Loads that fail where no event reaches the window.
import { wrap } from "./hooks.js";
import { isRelative, reportLack, reportLoad } from "./reports.js";

/** Each engine's words for a request that got no answer which the page may read. */
const NO_ANSWER = /^(Failed to fetch|NetworkError|Load failed)/;

/** A relative address has a report of its own. @type {(url: string) => void} */
function reportRequest(url) {
  if (/^(http|ws)/.test(url) && !isRelative(url)) reportLoad("request", url);
}

const isOpaque = origin === "null";
/** To a frame with an origin, 403 is an answer like any other. @type {(status: number) => boolean} */
const refusesOpaque = (status) => status === 403 && isOpaque;

/** With no base to resolve it against, such an address fails before the CSP would report it. @type {(url: unknown) => boolean} */
const leadsNowhere = (url) =>
  typeof url === "string" && !URL.canParse(url, document.baseURI) && isRelative(url);

function watchFetch() {
  wrap(window, "fetch", async (send, _, ...args) => {
    const url = () => String(args[0]?.url ?? args[0]);
    try {
      const response = await send(...args);
      if (refusesOpaque(response.status)) reportRequest(url());
      return response;
    } catch (error) {
      if (leadsNowhere(args[0])) reportLack("relative-request", error);
      else if (NO_ANSWER.test(Object(error).message)) reportRequest(url());
      throw error;
    }
  });
}

function watchXhr() {
  /** @type {WeakMap<XMLHttpRequest, string>} */
  const addresses = new WeakMap();
  /** @type {(event: { type: string, target: XMLHttpRequest }) => void} */
  const check = ({ type, target }) => {
    if (type === "error" || refusesOpaque(target.status)) reportRequest(addresses.get(target) ?? "");
  };
  wrap(XMLHttpRequest.prototype, "open", (open, request, ...args) => {
    addresses.set(request, String(args[1]));
    for (const type of ["error", "load"]) request.addEventListener(type, check);
    try {
      return open(...args);
    } catch (error) {
      if (leadsNowhere(args[1])) reportLack("relative-request", error);
      throw error;
    }
  });
}

/** An error after it has opened is a lost connection, and no refusal. @type {(stream: WebSocket | EventSource) => void} */
function watchStream(stream) {
  const onError = () => reportRequest(stream.url);
  stream.addEventListener("error", onError);
  stream.addEventListener("open", () => stream.removeEventListener("error", onError));
}

/** @type {(name: string, watch: (made: any) => void) => void} */
function watchInstances(name, watch) {
  const watched = new Proxy(Reflect.get(window, name), {
    construct(target, input, kind) {
      const made = Reflect.construct(target, input, kind);
      watch(made);
      return made;
    },
  });
  Reflect.set(window, name, watched);
}

export function watchRequests() {
  watchFetch();
  watchXhr();
  watchInstances("WebSocket", watchStream);
  watchInstances("EventSource", watchStream);
  watchInstances("Image", (image) =>
    image.addEventListener("error", () => {
      const url = image.getAttribute("src");
      if (url && !image.isConnected) reportLoad("img", url);
    }),
  );
}

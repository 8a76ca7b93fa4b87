// The sandbox proxy: it takes a widget's HTML from a listed host and frames it.
import "../shell.js";
import { splitDocument } from "../../shared/document.js";
import { hostOriginsOf, isSiteFor, policyOf } from "../../shared/proxy-query.js";
import { WRITTEN_SOURCE } from "../../shared/written-source.js";

interface ResourceReady {
  html: string;
  sandbox?: string;
  /** From a Casement host, which then talks to the widget over a port. */
  casement?: { head: string; allow: string; theme: string };
}

const hostOrigins = hostOriginsOf(document);
const url = new URL(location.href);
const frame = document.createElement("iframe");

// A static file has no header. This comes first, since a widget may share this realm.
const meta = Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy" });
meta.content = policyOf(url);
document.head.append(meta);

async function show({ html, sandbox = "", casement }: ResourceReady, hostOrigin: string): Promise<void> {
  // Threat: widgets with one origin can script each other. So only a name that is the hash of
  // this very policy gives a real origin. Cost: on a shared origin there is no storage.
  const hasOwnSite = url.searchParams.has("salt");
  if (hasOwnSite && !(await isSiteFor(url, hostOrigin)))
    return parent.postMessage({ casement: "refused" }, hostOrigin);
  const flags = [
    "allow-forms",
    "allow-modals",
    "allow-downloads",
    ...(hasOwnSite ? ["allow-same-origin"] : []),
  ];
  frame.sandbox.add("allow-scripts", ...sandbox.split(" ").filter((flag) => flags.includes(flag)));
  frame.style.cssText = "position:fixed;inset:0;width:100%;height:100%;border:0";
  document.documentElement.style.colorScheme = casement?.theme ?? "";
  Object.assign(frame, { title: "Widget", referrerPolicy: "no-referrer", allow: casement?.allow ?? "" });
  if (!casement) relay(hostOrigin);
  if (casement && frame.sandbox.contains("allow-same-origin")) writeAtRoot(html, casement.head);
  else document.body.append(Object.assign(frame, { srcdoc: splitDocument(html).join(casement?.head ?? "") }));
}

/**
 * Gives the widget the address `/` of its site, since a router cannot work at about:srcdoc. It
 * gains nothing else: a written document has this page's policy, and could have done this itself.
 */
function writeAtRoot(html: string, head: string): void {
  document.body.append(frame);
  const { document: page, history } = frame.contentWindow as Window;
  page.open();
  Reflect.set(frame.contentWindow as Window, WRITTEN_SOURCE, html);
  history.replaceState(null, "", "/");
  // The neutral base would send a router back to about:srcdoc, and has nothing to hide here.
  page.write(splitDocument(html).join(head.replace(/^<base [^>]*>/, "")));
  Document.prototype.close.call(page);
}

/** For another host that speaks the spec's handshake. */
function relay(hostOrigin: string): void {
  addEventListener("message", ({ source, origin, data }) => {
    if (String(data?.method).startsWith("ui/notifications/sandbox-")) return;
    if (source === frame.contentWindow) parent.postMessage(data, hostOrigin);
    else if (source === parent && origin === hostOrigin) frame.contentWindow?.postMessage(data, "*");
  });
}

addEventListener("message", function takeResource({ source, origin, data }) {
  // On a site of its own, the proxy sits in a scriptless wrapper, and the host is one level up.
  const isFromHost = (source === parent || source === parent.parent) && hostOrigins.includes(origin);
  if (!isFromHost || data?.method !== "ui/notifications/sandbox-resource-ready") return;
  removeEventListener("message", takeResource);
  void show(data.params, origin);
});

const isServed = document.documentElement.dataset.casement === "served";
const params = isServed ? { casement: 1 } : { casement: 1, isStatic: true };
// The browser delivers this only if the parent has that origin.
const ready = { jsonrpc: "2.0", method: "ui/notifications/sandbox-proxy-ready", params };
for (const origin of hostOrigins) {
  try {
    parent.postMessage(ready, origin);
  } catch {
    // The scheme of a desktop shell that this browser is not.
  }
}

// Turns links into requests: to open an address, or to save a file.
import { ask } from "./channel.js";
import { asDefault, findAll, onAnyTree, reached, wrap } from "./hooks.js";
import { isRelative, reportLack } from "./reports.js";

/** The CSP would refuse a fetch of these addresses. @type {Map<string, Blob>} */
const blobs = new Map();

/** @type {(url: string, name: string) => void} */
function saveDataUrl(url, name) {
  const [, type = "", data = ""] = /^data:([^,]*),([^#]*)/.exec(new URL(url).href) ?? [];
  const bytes = unescape(data);
  const blob = /; *base64$/i.test(type) ? bytes : btoa(bytes);
  const resource = {
    uri: `file:///${encodeURIComponent(name)}`,
    mimeType: type.split(";")[0] || undefined,
    blob,
  };
  ask("ui/download-file", { contents: [{ type: "resource", resource }] });
}

/** @type {(href: string, fileName?: string | null) => void} */
function follow(href, fileName) {
  const blob = blobs.get(href);
  const name = fileName || "download";
  if (blob instanceof Blob) {
    const reader = new FileReader();
    reader.onload = () => saveDataUrl(String(reader.result), name);
    reader.readAsDataURL(blob);
  } else if (typeof fileName === "string" && /^data:/i.test(href)) saveDataUrl(href, name);
  else if (isRelative(href)) reportLack("relative-link");
  else
    ask("ui/open-link", {
      url: URL.canParse(href, document.baseURI) ? new URL(href, document.baseURI).href : href,
    });
}

/** @type {(hash: string) => void} */
function scrollToHash(hash) {
  if (hash !== "#") location.hash = hash;
  findAll(/^#(top)?$/i.test(hash) ? ":root" : ":target")[0]?.scrollIntoView();
}

/** @type {(mayDownload: boolean) => void} */
export function watchLinks(mayDownload) {
  window.open = (url) => (follow(String(url ?? "about:blank")), null);
  wrap(URL, "createObjectURL", (create, _, blob) => {
    const url = create(blob);
    blobs.set(url, blob);
    return url;
  });
  wrap(URL, "revokeObjectURL", (revoke, _, url) => (blobs.delete(url), revoke(url)));

  /** @type {(event: MouseEvent) => void} */
  const onClick = (event) => {
    const link = reached(event, "a[*|href], area[href]");
    if (!link || event.button > 1 || (mayDownload && link.hasAttribute("download"))) return;
    asDefault(event, () => {
      event.preventDefault();
      const href = (
        link.getAttribute("href") ??
        link.getAttributeNS("http://www.w3.org/1999/xlink", "href") ??
        ""
      ).trim();
      if (href[0] === "#") scrollToHash(href);
      else follow(href, link.getAttribute("download"));
    });
  };
  onAnyTree("click", onClick);
  onAnyTree("auxclick", onClick);
}

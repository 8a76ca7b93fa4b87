const JAVASCRIPT = /^((text|application)\/(x-)?(java|ecma|j|live)script(1\.[0-5])?)?$/;
const MODULE_RAN = "casement-module-ran";

/** Nothing for an element that does not run, such as a block of JSON. */
export function scriptKind(element: Element): "classic" | "module" | "importmap" | undefined {
  if (element.localName !== "script" || !(element instanceof HTMLElement || element instanceof SVGElement))
    return;
  const language = element.getAttribute("language");
  const type = (element.getAttribute("type") ?? (language ? `text/${language}` : "")).trim().toLowerCase();
  if (type === "module" || type === "importmap") return type;
  return JAVASCRIPT.test(type) && !element.hasAttribute("nomodule") ? "classic" : undefined;
}

/** The event that ends an element's loading. */
export function settled(element: Element): Promise<Event> {
  return new Promise((resolve) => {
    element.addEventListener("load", resolve);
    element.addEventListener("error", resolve);
  });
}

export function addressOf(element: Element): string | null {
  if (element instanceof SVGElement)
    return element.getAttribute("href") ?? element.getAttribute("xlink:href");
  return element.getAttribute(element.localName === "link" ? "href" : "src");
}

/** Runs a script in the place of its switched-off copy. Resolves to whether it could be loaded. */
export async function runScript(source: Element, copy: Element): Promise<boolean> {
  const script = document.createElementNS(source.namespaceURI, "script") as HTMLScriptElement;
  // Otherwise a script that is added this way runs whenever it has loaded.
  script.async = false;
  for (const attribute of source.attributes) script.setAttributeNode(attribute.cloneNode() as Attr);
  script.textContent = source.textContent;
  const isInlineModule = scriptKind(source) === "module" && addressOf(source) === null;
  // An inline module fires no load event, so a second one is queued behind it to tell when it ran.
  if (isInlineModule) script.removeAttribute("async");
  const outcome = settled(script);
  copy.replaceWith(script);
  if (!isInlineModule && addressOf(source) === null) return true;
  const event = await (isInlineModule ? Promise.race([outcome, queuedModulesRan()]) : outcome);
  if (source.hasAttribute("async") && !script.hasAttribute("async")) script.setAttribute("async", "");
  return event.type !== "error";
}

let markers = 0;

async function queuedModulesRan(): Promise<Event> {
  const type = `${MODULE_RAN}-${markers++}`;
  const marker = document.createElement("script");
  Object.assign(marker, { type: "module", async: false, text: `dispatchEvent(new Event("${type}"))` });
  const ran = new Promise<Event>((resolve) => addEventListener(type, resolve, { once: true }));
  document.head.append(marker);
  marker.remove();
  return ran;
}

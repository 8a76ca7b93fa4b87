const JAVASCRIPT = /^((text|application)\/(x-)?(java|ecma|j|live)script(1\.[0-5])?)?$/;
const MODULE_STARTED = "casement-module-started";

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
  const script = document.createElementNS(source.namespaceURI, "script");
  for (const attribute of source.attributes) script.setAttributeNode(attribute.cloneNode() as Attr);
  const isInline = addressOf(source) === null;
  if (isInline && scriptKind(source) === "module") return runInlineModule(script, source.textContent, copy);
  script.textContent = source.textContent;
  copy.replaceWith(script);
  return isInline || (await settled(script)).type !== "error";
}

/**
 * An inline module fires no load event, and Firefox keeps no order among them. So it is made to say
 * when it starts. If it cannot, because of its syntax or an import, an error is reported instead.
 */
async function runInlineModule(script: Element, text: string, copy: Element): Promise<boolean> {
  const listening = new AbortController();
  const ran = new Promise<Event>((resolve) => {
    for (const type of [MODULE_STARTED, "error"])
      addEventListener(type, resolve, { signal: listening.signal });
    script.addEventListener("error", resolve);
  });
  // On the first line, so that errors keep their line numbers.
  script.textContent = `globalThis.dispatchEvent(new globalThis.Event("${MODULE_STARTED}"));${text}`;
  copy.replaceWith(script);
  const isLoaded = (await ran).target !== script;
  listening.abort();
  script.textContent = text;
  return isLoaded;
}

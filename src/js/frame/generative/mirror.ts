import { scriptKind } from "./scripts.js";

/**
 * Copies a document that is being parsed into the live one. Only what the parser changed is
 * touched, so focus, typed text and scroll positions stay. What can run is copied switched off.
 *
 * Only the plainest node methods are used, since a form's fields shadow members such as `after`.
 */
export class Mirror {
  readonly #source: Document;
  readonly #observer = new MutationObserver((records) => this.#apply(records));
  readonly #copies = new WeakMap<Node, Node>();
  readonly #roots = new Map<string, Element>([
    ["HTML", document.documentElement],
    ["HEAD", document.head],
    ["BODY", document.body],
  ]);
  readonly #rootSources = new Set<Element>();
  readonly #rootAttributes = new Set<Attr>();
  /** Style sheets that may still be half written. */
  readonly #openStyles = new Set<Element>();
  /** What is left to do once the code is complete. */
  readonly #held: (() => void)[] = [];
  readonly #onCopy: (source: Element, copy: Element) => void;

  constructor(source: Document, onCopy: (source: Element, copy: Element) => void) {
    this.#source = source;
    this.#onCopy = onCopy;
    this.#observer.observe(source, { childList: true, characterData: true, subtree: true });
  }

  update(): void {
    this.#apply(this.#observer.takeRecords());
  }

  /** Call when the parser is known to be outside a style sheet. */
  releaseStyles(): void {
    const styles = [...this.#openStyles];
    this.#openStyles.clear();
    for (const style of styles) this.#copyChildren(style);
  }

  finish(): void {
    this.update();
    this.#observer.disconnect();
    this.releaseStyles();
    for (const release of this.#held.splice(0)) release();
  }

  #apply(records: MutationRecord[]): void {
    const focused = document.hasFocus() ? document.activeElement : null;
    const changed = new Set<Node>();
    for (const { target, removedNodes } of records) {
      changed.add(target);
      // The parser moves nodes to mend misnested tags.
      for (const node of removedNodes) {
        const copy = this.#copies.get(node);
        copy?.parentNode?.removeChild(copy);
      }
    }
    for (const node of changed) {
      const copy = this.#copies.get(node);
      if (node === this.#source) this.#copyOf(this.#source.documentElement);
      else if (copy instanceof CharacterData)
        copy.appendData((node as CharacterData).data.slice(copy.length));
      else if (copy) this.#copyChildren(node);
    }
    for (const root of this.#rootSources) this.#copyRootAttributes(root);
    if (focused instanceof HTMLElement && focused !== document.activeElement)
      focused.focus({ preventScroll: true });
  }

  #copyChildren(source: Node): void {
    const parent = this.#copies.get(source);
    if (!parent || source.nodeName === "NOSCRIPT" || this.#openStyles.has(source as Element)) return;
    let previous: Node | undefined;
    for (let child = source.firstChild; child; child = child.nextSibling) {
      const copy = this.#copyOf(child);
      if (!copy) continue;
      // The head starts with the runtime's own elements.
      const first = source.nodeName === "HEAD" ? null : parent.firstChild;
      if (copy.parentNode !== parent) parent.insertBefore(copy, previous ? previous.nextSibling : first);
      previous = copy;
    }
  }

  #copyOf(source: Node | null): Node | undefined {
    if (!source) return undefined;
    const known = this.#copies.get(source);
    if (known) return known;
    const root = this.#roots.get(source.nodeName);
    const copy =
      root ?? (source instanceof Element ? this.#copyElement(source) : document.importNode(source));
    if (root) this.#rootSources.add(source as Element);
    this.#copies.set(source, copy);
    this.#copyChildren(source);
    return copy;
  }

  #copyElement(source: Element): Element {
    // Edited while it is still inert: an image starts to load as soon as it is adopted.
    const copy = source.cloneNode() as Element;
    for (const name of source.getAttributeNames()) this.#holdHandler(source, copy, name);
    if (scriptKind(source)) copy.setAttribute("type", "held");
    if (source.localName === "style") this.#openStyles.add(source);
    if (source instanceof HTMLTemplateElement) {
      this.#held.push(() => (copy as HTMLTemplateElement).content.append(source.content));
    }
    // An inert parser makes elements of this content, where a live one makes text.
    if (source.nodeName === "NOSCRIPT") this.#held.push(() => (copy.textContent = source.innerHTML));
    this.#onCopy(source, copy);
    return document.adoptNode(copy);
  }

  /** A second `<html>` or `<body>` tag adds its attributes to the first. */
  #copyRootAttributes(source: Element): void {
    const copy = this.#copies.get(source) as Element;
    for (const attribute of source.attributes) {
      if (this.#rootAttributes.has(attribute)) continue;
      this.#rootAttributes.add(attribute);
      copy.setAttributeNode(attribute.cloneNode() as Attr);
      this.#holdHandler(source, copy, attribute.name);
    }
  }

  /** A handler would call functions that no script has defined yet, and `srcdoc` has scripts of its own. */
  #holdHandler(source: Element, copy: Element, name: string): void {
    if (!/^(on[a-z]+|srcdoc)$/.test(name)) return;
    copy.setAttribute(name, "");
    this.#held.push(() => copy.setAttribute(name, source.getAttribute(name) ?? ""));
  }
}

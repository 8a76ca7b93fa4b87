import { pause } from "../../shared/pause.js";
import { Mirror } from "./mirror.js";
import { addressOf, runScript, scriptKind, settled } from "./scripts.js";

export type Fault = { code: "load-failed"; url: string } | { code: "code-truncated" };

/** A tail that the next chunk could change: half a surrogate pair, a CRLF or a tag's name. */
const UNSETTLED_TAIL = /([\uD800-\uDBFF\r]|<\/?[a-z]*\s*)$/i;
const THROUGH_LAST_STYLE = /^.*<\/style\s*>/is;
/** How long a slow style sheet or image may hold up scripts or the `load` event. */
const PATIENCE_MS = 5000;

const tablesOpened = (text: string): number =>
  text.split(/<table[\s>]/i).length - text.split(/<\/table[\s>]/i).length;
const allOrTimeout = (work: Promise<unknown>[]): Promise<unknown> =>
  Promise.race([Promise.allSettled(work), pause(PATIENCE_MS)]);

/** The widget's page: the browser's own parser reads the code into an inert document, which is mirrored. */
export class Page {
  readonly #source = document.implementation.createHTMLDocument();
  readonly #mirror: Mirror;
  readonly #scripts = new Map<Element, Element>();
  readonly #styleSheets: Promise<unknown>[] = [];
  /** Loads that ended while the `onload` or `onerror` attribute was held. */
  readonly #missed = new Map<Element, string>();
  readonly #report: (fault: Fault) => void;
  #code = "";
  #tail = "";
  #openTables = 0;

  constructor(report: (fault: Fault) => void) {
    this.#report = report;
    this.#source.open();
    this.#mirror = new Mirror(this.#source, (source, copy) => this.#track(source, copy));
    this.#parse("<!doctype html>");
  }

  write(chunk: string): void {
    const text = this.#tail + (this.#code ? chunk : chunk.replace(/^\uFEFF/, ""));
    this.#code += chunk;
    // Where Firefox puts the spaces of stray text in a table depends on how the text was cut.
    const isInTable = this.#openTables + tablesOpened(text) > 0;
    this.#tail = isInTable
      ? text.slice(text.lastIndexOf(">") + 1)
      : (UNSETTLED_TAIL.exec(text.slice(-32))?.[0] ?? "");
    const ready = text.slice(0, text.length - this.#tail.length);
    this.#openTables = Math.max(0, this.#openTables + tablesOpened(ready));
    const styled = THROUGH_LAST_STYLE.exec(ready)?.[0] ?? "";
    if (styled) {
      this.#parse(styled);
      this.#mirror.releaseStyles();
    }
    this.#parse(ready.slice(styled.length));
  }

  /** Runs the scripts, and then the events of a page that has just loaded. */
  async end(): Promise<void> {
    this.#parse(this.#tail);
    Document.prototype.close.call(this.#source);
    this.#mirror.update();
    await allOrTimeout(this.#styleSheets);
    const missed = [...this.#missed];
    this.#mirror.finish();

    setReadyState("loading");
    // On a loaded page the real one would erase the widget.
    document.write = document.writeln = (...parts) =>
      document.currentScript?.before(document.createRange().createContextualFragment(parts.join("")));
    await this.#runScripts();
    for (const [element, type] of missed) element.dispatchEvent(new Event(type));
    setReadyState("interactive");
    document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
    await allOrTimeout(
      [...document.images].filter((image) => !image.complete && image.loading !== "lazy").map(settled),
    );
    setReadyState("complete");
    dispatchEvent(new Event("load"));
  }

  #parse(text: string): void {
    Document.prototype.write.call(this.#source, text);
    this.#mirror.update();
  }

  #track(source: Element, copy: Element): void {
    if (scriptKind(source)) return void this.#scripts.set(source, copy);
    if (source.localName === "svg" && source.hasAttribute("onload")) this.#missed.set(copy, "load");
    else if (source.hasAttribute("onload") || source.hasAttribute("onerror")) {
      void settled(copy).then(({ type }) => this.#missed.set(copy, type));
    }
    if (source.localName === "link" && source.matches("[rel~=stylesheet i][href]:not([disabled])")) {
      this.#styleSheets.push(
        settled(copy).then(({ type }) => type === "error" && this.#reportUnloaded(source)),
      );
    }
  }

  async #runScripts(): Promise<void> {
    const code = this.#code.replace(/\r\n?/g, "\n");
    const last = [...this.#scripts.keys()].at(-1);
    for (const source of this.#source.querySelectorAll("script")) {
      const copy = this.#scripts.get(source);
      if (!copy?.isConnected) continue;
      // A browser does not run a script whose end tag never came.
      if (source === last && source.textContent && code.endsWith(source.textContent)) {
        this.#report({ code: "code-truncated" });
      } else if (!(await runScript(source, copy))) {
        this.#reportUnloaded(source);
      }
    }
  }

  #reportUnloaded(source: Element): void {
    this.#report({ code: "load-failed", url: addressOf(source) ?? "" });
  }
}

function setReadyState(value: DocumentReadyState): void {
  Object.defineProperty(document, "readyState", { value, configurable: true });
  if (value !== "loading") document.dispatchEvent(new Event("readystatechange"));
}

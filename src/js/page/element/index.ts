import type { Host } from "../../shared/types/host.js";
import type { Diagnostic, Widget, WidgetEventMap } from "../../shared/types/widget.js";
import { notice, noticeButton } from "../look/notice.js";
import { adoptLook } from "../look/sheet.js";
import { type Account, accountOf } from "../remote/account.js";
import { drawBar, STRINGS, signInWords, summaryOf, type WidgetStrings } from "./bar.js";
import {
  type FORWARDED_EVENTS,
  isSameCall,
  type ShownCall,
  showsLoading,
  showsText,
  textOf,
  type WidgetView,
} from "./presenter.js";

import { takeFocus } from "./healing.js";
import { SharingPresenter } from "./sharing.js";

export type { ShownCall, WidgetStrings, WidgetView };

/** Every event bubbles and leaves shadow trees. */
export type CasementWidgetEventMap = {
  [Type in (typeof FORWARDED_EVENTS)[number] as `casement-${Type}`]: WidgetEventMap[Type];
} & {
  "casement-ready": CustomEvent<Widget>;
  "casement-error": CustomEvent<Error & Diagnostic>;
  "casement-stalled": CustomEvent<Error & Diagnostic>;
  "casement-close": CustomEvent<null>;
};

export interface CasementWidgetElement extends HTMLElement, ShownCall {
  host?: Host;
  strings?: Partial<WidgetStrings>;
  /** Also the `state` attribute. */
  readonly state: WidgetView["state"];
  readonly widget: Widget | undefined;
  readonly error: WidgetView["error"];
  /** Mounts the same call anew, as after a sign-in that had expired. */
  retry(): void;
  /** Lets the widget finish, which it cannot do once the element is out of the page. */
  close(): Promise<void>;
}

declare global {
  interface HTMLElementTagNameMap {
    "casement-widget": CasementWidgetElement;
  }
  interface GlobalEventHandlersEventMap extends CasementWidgetEventMap {}
}

const INPUTS = [
  "host",
  "tool",
  "resourceUri",
  "resource",
  "partialArguments",
  "arguments",
  "result",
  "cancelled",
  "held",
  "restored",
  "readOnly",
  "modelContext",
  "strings",
] as const;

const STYLES = `:host { display: block } :host([hidden]) { display: none }
[part=loading]:has(~ * [part=print]) { display: none }`;

/** A part whose content a child with the same `slot` name replaces. */
function slotted(name: string, className: string, role?: string): { box: HTMLElement; slot: HTMLElement } {
  const box = Object.assign(document.createElement("div"), { className });
  const slot = box.appendChild(document.createElement("slot"));
  box.part.add((slot.name = name));
  box.role = role ?? null;
  box.hidden = true;
  return { box, slot };
}

function define(): void {
  // A constructed sheet and no markup, for pages with a strict CSP or Trusted Types.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);

  class CasementWidget extends HTMLElement implements CasementWidgetElement {
    static observedAttributes = ["tool", "resource-uri", "bar", "reuse"];

    static {
      for (const name of INPUTS) {
        Object.defineProperty(this.prototype, name, {
          get(this: CasementWidget) {
            return this.#inputs[name];
          },
          set(this: CasementWidget, value) {
            this.#inputs[name] = value ?? undefined;
            this.#schedule();
          },
        });
      }
    }

    declare tool?: string;
    declare resourceUri?: string;
    #inputs: ShownCall & Pick<CasementWidgetElement, "host" | "strings"> = {};
    #view: WidgetView = { state: "idle" };
    #scheduled = false;
    /** What it was showing, if it was closed before it had a widget. Only another call opens it again. */
    #closedAt?: ShownCall & { host?: Host };
    #root = this.attachShadow({ mode: "open" });
    #bar = document.createElement("div");
    #loading = slotted("loading", "casement-line", "status");
    #summary = document.createElement("div");
    #error = slotted("error", "casement-detail", "alert");
    #retry = noticeButton("retry", () => {
      const account = accountOf(this.error);
      if (account) return void this.#signIn(account);
      takeFocus(this.#container);
      this.retry();
    });
    #notice = notice([this.#summary, this.#error.box], [this.#retry]);
    #fallback = slotted("fallback", "casement-result");
    #joined = slotted("joined", "");
    #reveal = Object.assign(document.createElement("button"), { onclick: () => this.#view.reveal?.() });
    #container = document.createElement("div");
    #presenter: SharingPresenter;

    constructor() {
      super();
      this.#root.adoptedStyleSheets = [sheet];
      adoptLook(this.#root);
      this.#root.append(
        this.#bar,
        this.#loading.box,
        this.#notice,
        this.#fallback.box,
        this.#joined.box,
        this.#container,
      );
      this.#container.part.add("widget");
      this.#summary.part.add("summary");
      this.#notice.hidden = true;
      this.#reveal.className = "casement-link";
      this.#reveal.part.add("reveal");
      this.#joined.slot.append(this.#reveal);
      this.#presenter = new SharingPresenter(this.#container, {
        onView: (view) => this.#enter(view),
        onEvent: (type, detail) => {
          if (type === "grantchange") this.#render();
          this.#emit(type, detail);
        },
      });
      // A property that was set before the element was defined hides the accessor.
      for (const name of INPUTS.filter((name) => Object.hasOwn(this, name))) {
        const value = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
    }

    get state(): WidgetView["state"] {
      return this.#view.state;
    }

    get widget(): Widget | undefined {
      return this.#view.widget;
    }

    get error(): WidgetView["error"] {
      return this.#view.error;
    }

    retry(): void {
      if (!this.#closedAt) return this.#presenter.retry();
      this.#closedAt = undefined;
      this.#schedule();
    }

    async close(): Promise<void> {
      if (this.widget) return this.widget.close();
      this.#closedAt = { ...this.#inputs };
      await this.#presenter.stop();
      this.#enter({ state: "closed" });
    }

    attributeChangedCallback(name: string, _before: string | null, value: string | null): void {
      if (name === "tool") this.tool = value ?? undefined;
      else if (name === "resource-uri") this.resourceUri = value ?? undefined;
      else this.#schedule();
    }

    connectedCallback(): void {
      this.#schedule();
    }

    disconnectedCallback(): void {
      this.#schedule();
    }

    /** Waits a moment, so that several properties set together, or a move, are one change. */
    #schedule(): void {
      if (this.#scheduled) return;
      this.#scheduled = true;
      queueMicrotask(() => {
        this.#scheduled = false;
        this.#show();
        this.#render();
      });
    }

    #show(): void {
      const { host: given, strings: _strings, ...call } = this.#inputs;
      const host = this.isConnected ? given : undefined;
      if (this.#closedAt && this.#closedAt.host === host && isSameCall(this.#closedAt, call)) return;
      this.#closedAt = undefined;
      this.#presenter.show(host, call, {
        key: this.getAttribute("widget-key") ?? undefined,
        title: this.getAttribute("label") ?? undefined,
        height: Number.parseFloat(this.getAttribute("height") ?? "") || undefined,
        lazy: this.hasAttribute("lazy"),
        reuse: this.getAttribute("reuse") || this.hasAttribute("reuse"),
      });
    }

    /** The widget is tried again by itself once the user has signed in. */
    async #signIn(account: Account): Promise<void> {
      this.#error.slot.textContent = "";
      await account.signIn().catch((error) => (this.#error.slot.textContent = error.message));
    }

    #enter(view: WidgetView): void {
      this.#view = view;
      this.#render();
      if (view.state === "ready" && !view.isLater) this.#emit("ready", view.widget);
      if (view.state === "error") this.#emit("error", view.error);
      if (view.state === "stalled") this.#emit("stalled", view.error);
      if (view.state === "closed") this.#emit("close", null);
    }

    #render(): void {
      this.setAttribute("state", this.state);
      const { strings } = this.#inputs;
      drawBar(this.#bar, this.hasAttribute("bar") && !this.#view.reveal ? this.widget : undefined, strings);
      const loading = strings?.loading ?? STRINGS.loading;
      // Writing it again would have a screen reader say it again.
      if (this.#loading.slot.textContent !== loading) this.#loading.slot.textContent = loading;
      this.#loading.box.hidden = !showsLoading(this.#view);
      this.#joined.box.hidden = this.state !== "joined";
      this.#reveal.textContent = strings?.joined ?? STRINGS.joined;
      this.#notice.hidden = this.#error.box.hidden = !this.error;
      // A page's own content for a failure comes with its own words and look.
      const hasOwnError = !!this.querySelector(":scope > [slot=error]");
      this.#notice.className = hasOwnError ? "" : "casement-notice";
      this.#error.box.className = hasOwnError ? "" : "casement-detail";
      const offer = accountOf(this.error) && signInWords(this.#inputs.host?.server?.name, strings);
      const summary = offer?.summary ?? (this.error && summaryOf(this.error, strings));
      this.#summary.textContent = hasOwnError ? "" : (summary ?? "");
      this.#fallback.box.className = this.querySelector(":scope > [slot=fallback]") ? "" : "casement-result";
      this.#error.slot.textContent = offer ? "" : (this.error?.message ?? "");
      // A page with its own content for a failure may have its own button there.
      this.#retry.hidden =
        !this.error || !!this.querySelector(":scope > [slot=error], :scope > [slot=fallback]");
      this.#retry.textContent = offer?.label ?? strings?.retry ?? STRINGS.retry;
      this.#fallback.box.hidden = !showsText(this.#view);
      this.#fallback.slot.textContent = showsText(this.#view) ? textOf(this.#inputs.result) : "";
    }

    #emit(type: string, detail: unknown): void {
      this.dispatchEvent(new CustomEvent(`casement-${type}`, { detail, bubbles: true, composed: true }));
    }
  }

  customElements.define("casement-widget", CasementWidget);
}

// A server has no elements, and a page may load both the module and the script-tag build.
if (typeof customElements !== "undefined" && !customElements.get("casement-widget")) define();

// The elements around a frame. A mode restyles them and never moves the frame, which would reload it.
import { focusedElement, isEscape, makeOthersInert, raise } from "./page.js";
import { followBox } from "./panel.js";
import { BACKGROUND, BORDER, FILL, FONT, PAGE_TEXT, RADIUS, TEXT } from "./tokens.js";

const EDGE = `border:1px solid ${BORDER};border-radius:${RADIUS};`;
export const LIFTED = `${EDGE}box-shadow:0 8px 32px #0005;`;
const BUTTON = `flex:none;font:inherit;padding:5px 12px;border:1px solid ${BORDER};border-radius:calc(${RADIUS}*2/3);color:inherit;background:none;cursor:pointer`;
const FLOATING = `position:fixed;box-sizing:border-box;margin:0;padding:0;border:0;max-width:none;max-height:none;overflow:hidden;`;
export const RAISED = `${FLOATING}font:${FONT};color:${TEXT};background:${BACKGROUND};display:flex;flex-direction:column;`;
/** A phone's notch and rounded corners, on a page with `viewport-fit=cover`. @type {(side: string) => string} */
const inset = (side) => `env(safe-area-inset-${side},0px)`;
const PLACES = {
  panel: "",
  fullscreen: `inset:0;width:100%;height:100%;padding:${["top", "right", "bottom", "left"].map(inset).join(" ")}`,
  pip: `${LIFTED}inset:auto calc(16px + ${inset("right")}) calc(16px + ${inset("bottom")}) auto;width:min(420px,100% - 32px);height:min(360px,100% - 32px)`,
};
export const ROW = `display:flex;align-items:center;justify-content:end;gap:8px;padding:10px 14px;`;

/**
 * Styles go through the CSSOM, which a strict `style-src` allows.
 * @type {(tag: string, style: string, part?: string, ...children: (Node | string)[]) => HTMLElement}
 */
export function element(tag, style, part, ...children) {
  const made = document.createElement(tag);
  made.style.cssText = style;
  if (part) made.part.add(part);
  made.append(...children);
  return made;
}

/** @type {(label: string, onclick: () => void) => HTMLElement & { disabled?: boolean }} */
export const button = (label, onclick) =>
  Object.assign(element("button", BUTTON, "button", label), { type: "button", onclick });

/** A wheel that a frame has no use for scrolls the viewport behind it. @type {(until: AbortSignal) => void} */
function stopScrolling(until) {
  const [root, body] = [document.documentElement, document.body];
  // The viewport takes the body's overflow unless the root has one.
  const usesBody =
    getComputedStyle(root).overflow === "visible" && getComputedStyle(body).overflow !== "visible";
  // An animation overrides the page's own styles and leaves them as they are.
  const hold = (usesBody ? body : root).animate({ overflow: ["hidden", "hidden"] }, { fill: "forwards" });
  until.addEventListener("abort", () => hold.cancel());
}

/**
 * @typedef {object} Words
 * @property {string} title
 * @property {string} exit The way out of the mode.
 * @property {string} inPanel
 * @property {string} goToPanel
 */

export class Layout {
  /** Keeps the widget's place in the page, whatever the mode. */
  slot = element("div", "");
  panel;
  /** The embedder's element that the widget is presented in. @type {Element | null} */
  box = null;
  #frame;
  #height;
  #inlineStyle;
  /** @type {Node} What stands in the page for the widget: the slot, or a mark once it has gone. */
  #place = this.slot;
  #leave = () => {};
  /** @type {{ end: AbortController, focusedBefore: any, holdPage?: () => void } | undefined} */
  #raised;
  #isBlank = false;
  #drawers = 0;
  /** @type {IntersectionObserver | undefined} */
  #sight;

  /** @param {HTMLElement} frame @param {number} height @param {boolean} hasBorder */
  constructor(frame, height, hasBorder) {
    this.#inlineStyle = hasBorder ? `${EDGE}overflow:hidden;background:Canvas;` : "";
    this.panel = this.slot.appendChild(element("div", this.#inlineStyle, "panel"));
    this.slot.dataset.casement = "widget";
    this.#frame = frame;
    this.resize((this.#height = height));
  }

  /** `leave` asks for the widget to be inline again. @param {Node} container @param {() => void} leave */
  place(container, leave) {
    this.#leave = leave;
    container.appendChild(this.slot);
  }

  /** @param {HTMLElement} frame */
  hold(frame) {
    this.#frame = frame;
    this.resize(this.#height);
    this.panel.append(frame);
    // Moving the container takes the panel out of the top layer, and gives it other ancestors.
    this.#raised?.holdPage?.();
    if (this.#raised) raise(this.panel);
  }

  /** @param {boolean} leavesMark */
  remove(leavesMark) {
    if (leavesMark) this.slot.before((this.#place = new Text()));
    this.slot.remove();
  }

  isInPage = () => this.#place.isConnected;
  isRaised = () => !!this.#raised;
  isInUse = () => !!this.#raised || focusedElement() === this.#frame;
  width = () => this.#frame.clientWidth;
  height = () => this.#frame.clientHeight;

  /** @type {(pixels?: number) => string} */
  #withBorder = (pixels) => (pixels === undefined ? "" : `${pixels + (this.#inlineStyle ? 2 : 0)}px`);

  /** @param {number} height */
  resize(height) {
    this.#height = height;
    const room = this.#isBlank ? 0 : height;
    this.slot.style.minHeight = this.#raised && this.box ? "" : this.#withBorder(room);
    Object.assign(this.#frame.style, {
      height: `${room}px`,
      flex: this.#raised ? "1 1 0" : "",
      visibility: this.#isBlank ? "hidden" : "",
    });
  }

  /** Keeps a browser's error page from the user. @param {boolean} isBlank */
  conceal(isBlank) {
    this.#isBlank = isBlank;
    this.resize(this.#height);
  }

  /** @param {{ content?: any } | undefined} result @param {string} title */
  printInstead(result, title) {
    const blocks = Array.isArray(result?.content) ? result.content : [];
    const texts = blocks.flatMap((block) =>
      block?.type === "text" && typeof block.text === "string" ? block.text : [],
    );
    const text = element(
      "div",
      "white-space:pre-wrap;overflow-wrap:anywhere",
      "print",
      texts.join("\n") || title,
    );
    this.panel.querySelector("[part=print]")?.remove();
    this.panel.prepend(text);
    addEventListener("afterprint", () => text.remove(), { once: true });
  }

  /** @param {number | undefined} width @param {number | undefined} maxWidth */
  bound(width, maxWidth) {
    Object.assign(this.slot.style, { width: this.#withBorder(width), maxWidth: this.#withBorder(maxWidth) });
  }

  /** A frame whose scheme differs from its document's is painted opaque. @param {string} theme */
  showTheme(theme) {
    this.slot.style.colorScheme = theme;
  }

  /** @param {"inline" | "fullscreen" | "pip" | "panel"} mode @param {Words} words */
  show(mode, words) {
    const { panel } = this;
    const earlier = this.#raised;
    const focusedBefore = earlier?.focusedBefore ?? focusedElement();
    const hadFocus = this.slot.contains(focusedElement());
    earlier?.end.abort();
    this.#raised = undefined;
    if (mode !== "panel") this.box = null;
    if (mode === "inline") {
      this.#lower();
      if (earlier?.focusedBefore) focusedBefore.focus?.();
      else if (earlier && hadFocus) this.#frame.focus({ preventScroll: true });
    } else {
      const end = new AbortController();
      // The page stays in use beside a panel, so where the focus was is soon out of date.
      this.#raised = { end, focusedBefore: mode === "panel" ? undefined : focusedBefore };
      panel.style.cssText = RAISED + PLACES[mode];
      Object.assign(panel, {
        popover: "manual",
        role: mode === "panel" ? "region" : "dialog",
        ariaLabel: words.title,
      });
      // The top layer escapes any clipping or transform around the container.
      raise(panel);
      if (mode === "panel") this.#addCard(words, end.signal);
      else this.#addBar(words, mode === "fullscreen", end.signal);
    }
    this.resize(this.#height);
  }

  #lower() {
    // Without the attribute it also leaves the top layer.
    Object.assign(this.panel, { popover: null, role: null, ariaLabel: null });
    this.panel.style.cssText = this.#inlineStyle;
  }

  /** @type {(style: string, part: string, text: string, buttons: Node, signal: AbortSignal) => HTMLElement} */
  #row = (style, part, text, buttons, signal) => {
    const title = element(
      "div",
      "flex:auto;overflow:hidden;white-space:nowrap;text-overflow:ellipsis",
      "",
      text,
    );
    const row = element("div", ROW + style, part, title, buttons);
    signal.addEventListener("abort", () => row.remove());
    return row;
  };

  /** @param {Words} words @param {AbortSignal} signal */
  #addCard({ inPanel, goToPanel, exit }, signal) {
    const box = /** @type {Element} */ (this.box);
    const goThere = () => (box.scrollIntoView({ block: "nearest" }), this.#frame.focus());
    const buttons = element(
      "div",
      "display:flex;gap:8px",
      "",
      button(goToPanel, goThere),
      button(exit, this.#leave),
    );
    const look = `flex-wrap:wrap;font:${FONT};color:${PAGE_TEXT};background:${FILL};border-radius:${RADIUS};`;
    this.slot.prepend(this.#row(look, "card", inPanel, buttons, signal));
    followBox(this.panel, box, this.#leave, signal);
  }

  /**
   * The bar is outside the frame, so that a widget cannot cover it.
   * @param {Words} words @param {boolean} isFullscreen @param {AbortSignal} signal
   */
  #addBar(words, isFullscreen, signal) {
    const exit = button(words.exit, this.#leave);
    const line = `border-bottom:1px solid ${BORDER};`;
    this.panel.prepend(this.#row(line, "bar", words.title, exit, signal));
    document.addEventListener("keydown", (event) => isEscape(event) && this.#leave(), { signal });
    if (!isFullscreen || !this.#raised) return;
    if (focusedElement() !== this.#frame) exit.focus();
    let release = makeOthersInert(this.panel);
    this.#raised.holdPage = () => (release(), (release = makeOthersInert(this.panel)));
    signal.addEventListener("abort", () => release());
    stopScrolling(signal);
  }

  /**
   * A frame that is out of view gets no animation frames. So until the returned function is called,
   * it stands unseen in the viewport whenever its own place is out of view.
   */
  keepDrawing() {
    /** @type {(isSeen: boolean | undefined) => void} */
    const settle = (isSeen) => {
      if (this.#raised) return;
      if (isSeen) return this.#lower();
      const unseen = `inset:0 auto auto 0;width:${this.slot.clientWidth}px;opacity:0;pointer-events:none`;
      this.panel.style.cssText = FLOATING + this.#inlineStyle + unseen;
      this.panel.popover = "manual";
      if (this.panel.isConnected) this.panel.togglePopover(true);
    };
    this.#sight ??= new IntersectionObserver((entries) => settle(entries.at(-1)?.isIntersecting));
    if (this.#drawers++ === 0) this.#sight.observe(this.slot);
    return () => --this.#drawers || (this.#sight?.disconnect(), settle(true));
  }
}

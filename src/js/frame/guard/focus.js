// Keeps a careless widget from taking the focus, or scrolling the page, while the user is elsewhere.
import { isPress } from "./gestures.js";
import { on, wrap } from "./hooks.js";

/** As long as a browser counts a user as active. */
const ACTIVE_MS = 5000;
let activeUntil = 0;
let isFocusHeld = true;

/** A browser forgets this when the focus leaves the frame. @type {HTMLElement | undefined} */
let lastFocused;

/**
 * The host says whether the user's keyboard is somewhere else in the page, or that it has given it to this widget.
 * @type {(news: boolean | "given") => void}
 */
export function holdFocus(news) {
  isFocusHeld = news === true;
  if (news !== "given" || document.hasFocus()) return;
  window.focus();
  lastFocused?.focus({ preventScroll: true });
}

const isUserHere = () => performance.now() < activeUntil;

/**
 * `scrollIntoView` for the scrollers in this frame alone.
 * @type {(element: Element, how?: boolean | ScrollIntoViewOptions) => void}
 */
function scrollWithinFrame(element, how) {
  const {
    block = "start",
    inline = "nearest",
    behavior,
  } = typeof how === "object" && how ? how : { block: how === false ? "end" : "start" };
  /** @type {(align: string, before: number, after: number) => number} */
  const distance = (align, before, after) =>
    ({ start: before, end: after, center: (before + after) / 2 })[align] ??
    (before * after <= 0 ? 0 : Math.abs(before) < Math.abs(after) ? before : after);
  for (let node = /** @type {any} */ (element); node; node = node.parentNode ?? node.host) {
    const isViewport = node === document.scrollingElement;
    if (!isViewport && (node === element || !(node instanceof Element))) continue;
    const view = isViewport ? new DOMRect(0, 0, innerWidth, innerHeight) : node.getBoundingClientRect();
    const box = element.getBoundingClientRect();
    const top = distance(block, box.top - view.top, box.bottom - view.bottom);
    node.scrollBy({ top, left: distance(inline, box.left - view.left, box.right - view.right), behavior });
  }
}

export function guardFocus() {
  const noteUser = () => (activeUntil = performance.now() + ACTIVE_MS);
  on("pointerdown", (event) => isPress(event) && noteUser());
  for (const type of ["pointerup", "keydown", "click"]) on(type, (event) => event.isTrusted && noteUser());
  on("focusin", (event) => (lastFocused = /** @type {HTMLElement} */ (event.composedPath()[0])));
  on("blur", (event) => event.target === window && (activeUntil = 0));
  const mayFocus = () => isUserHere() || !isFocusHeld || document.hasFocus();

  for (const { prototype } of [HTMLElement, SVGElement]) {
    wrap(prototype, "focus", (focus, element, options) => {
      if (isUserHere()) return focus(options);
      if (!mayFocus()) return;
      focus({ ...options, preventScroll: true });
      if (!options?.preventScroll) scrollWithinFrame(element, { block: "nearest" });
    });
  }
  wrap(window, "focus", (focus) => void (mayFocus() && focus()));
  for (const { prototype } of [HTMLInputElement, HTMLTextAreaElement])
    wrap(prototype, "select", (select) => void (mayFocus() && select()));
  for (const name of ["show", "showModal"]) {
    wrap(HTMLDialogElement.prototype, name, (show, dialog) => {
      const { inert } = dialog;
      // A dialog focuses its first control as it opens, unless it is inert.
      dialog.inert ||= !mayFocus();
      try {
        show();
      } finally {
        dialog.inert = inert;
      }
    });
  }
  wrap(Element.prototype, "scrollIntoView", (scroll, element, how) =>
    isUserHere() ? scroll(how) : scrollWithinFrame(element, how),
  );
}

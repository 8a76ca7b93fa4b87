// A menu that opens below a widget adds nothing to the height that the widget measures.
import { findAll, on, soon } from "./hooks.js";

const SETTLE_MS = 50;
/** For a menu's shadow. */
const MARGIN_PX = 8;
const MOST_ELEMENTS = 5000;

/** Those that reached past the frame's edge, and by how much at which height of the frame. @type {Map<HTMLElement, { beyond: number, frame: number }>} */
const menus = new Map();
/** These keep their distance from the frame's edge, as a closed drawer does, so no height would show them. */
const followers = new WeakSet();

/** @type {(element: HTMLElement) => number} */
const bottomOf = (element) => Math.ceil(element.getBoundingClientRect().bottom + scrollY);

/** @type {(element: HTMLElement) => boolean} */
const isShown = (element) =>
  element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && !!element.innerText?.trim();

function findMenus() {
  const end = Math.max(0, ...findAll(":root, body").map(({ scrollHeight }) => scrollHeight));
  if (end <= innerHeight + 1) return;
  for (const element of findAll("body *").slice(-MOST_ELEMENTS)) {
    if (menus.has(element) || followers.has(element) || getComputedStyle(element).position !== "absolute")
      continue;
    const bottom = bottomOf(element);
    // What lies past the document's end is inside a scroller of its own.
    if (bottom > innerHeight + 1 && bottom <= end + 1)
      menus.set(element, { beyond: bottom - innerHeight, frame: innerHeight });
  }
}

function neededHeight() {
  findMenus();
  for (const [menu, { beyond, frame }] of menus) {
    if (frame !== innerHeight && Math.abs(bottomOf(menu) - innerHeight - beyond) <= 1) followers.add(menu);
    if (followers.has(menu) || !isShown(menu)) menus.delete(menu);
  }
  return Math.max(0, ...[...menus.keys()].map((menu) => bottomOf(menu) + MARGIN_PX));
}

/** Reports each change of the height that open menus need, which is 0 with none. @type {(report: (height: number) => void) => void} */
export function watchMenus(report) {
  let [hasUser, last] = [false, 0];
  const checkSoon = soon(() => {
    const height = neededHeight();
    if (height !== last) report(height);
    last = height;
  }, SETTLE_MS);
  const schedule = () => hasUser && checkSoon();
  const changes = new MutationObserver(schedule);
  // Only a user opens a menu, so a widget that nobody touches is not watched.
  for (const type of ["pointerover", "click", "keydown", "focusin"]) {
    on(type, () => {
      hasUser = true;
      changes.observe(document, { childList: true, attributes: true, subtree: true });
      schedule();
    });
  }
  for (const type of ["pointerout", "focusout", "transitionend", "animationend", "resize"])
    on(type, schedule);
}

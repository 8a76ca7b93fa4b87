// Keeps the focus with the user. A frame's guard is told when to leave it alone, and a frame that
// takes it all the same is made to give it back.
import { focusedElement } from "./page.js";

/** A click's gesture can arrive a little after the focus has moved. */
const GESTURE_LAG_MS = 100;
/** After this long, a move of the focus may well be a screen reader's, which no page can see. */
const TYPING_MS = 10_000;
/** How long after its removal a frame's request for the focus may still arrive. */
const LAST_REQUEST_MS = 500;
const EVENTS = ["focusin", "focusout", "keydown", "blur"];

/** @type {Map<Element | null, { report: (news: boolean | "given" | null) => void, isHeld?: boolean, invitedAt: number }>} */
const frames = new Map();
/** Where the user's keyboard is. @type {{ element: HTMLElement, at: number, isLeft?: boolean } | undefined} */
let home;
let nextLook = 0;

/** The user has acted in this frame, or the page has given it the focus. @type {(frame: Element) => void} */
export function inviteFocus(frame) {
  const watched = frames.get(frame);
  if (watched) watched.invitedAt = performance.now();
}

function tellGuards() {
  const focused = focusedElement();
  const isInUse = !!focused?.matches("iframe, :focus-visible");
  for (const [frame, watched] of frames) {
    const isHeld = isInUse && (focused === frame || !frame?.parentNode?.contains(focused));
    if (watched.isHeld !== isHeld) watched.report((watched.isHeld = isHeld));
  }
}

/** Firefox can still carry out a removed frame's last request, which leaves the focus nowhere. @type {(field: HTMLElement, thief: Element | null) => void} */
function outlastThief(field, thief) {
  const refocus = () => focusedElement() === document.body && field.focus({ preventScroll: true });
  const signal = AbortSignal.timeout(LAST_REQUEST_MS);
  field.addEventListener("blur", () => frames.has(thief) || setTimeout(refocus), { signal });
}

function checkDeparture() {
  const [left, at] = [home, performance.now()];
  if (!left || left.isLeft || at - left.at > TYPING_MS) return;
  left.isLeft = true;
  /** @type {[Element, number][]} */
  const scrolls = [];
  for (
    let node = /** @type {any} */ (focusedElement());
    node;
    node = node.parentElement ?? node.getRootNode().host
  )
    scrolls.push([node, node.scrollTop]);
  setTimeout(() => {
    const holder = focusedElement();
    const watched = frames.get(holder);
    if (!watched || watched.invitedAt > at - 1000) return void (home === left && (home = undefined));
    left.element.focus({ preventScroll: true });
    for (const [node, top] of scrolls) node.scrollTo({ top, behavior: "instant" });
    outlastThief(left.element, holder);
    watched.report(null);
  }, GESTURE_LAG_MS);
}

/** Firefox fires no event when a frame takes the focus just as a field gets it, so the page looks. */
function keepLooking() {
  clearTimeout(nextLook);
  if (!home || performance.now() - home.at > TYPING_MS) return;
  if (frames.has(focusedElement())) checkDeparture();
  nextLook = window.setTimeout(keepLooking, GESTURE_LAG_MS);
}

/** @type {(event?: any) => void} */
function hear(event) {
  const element = /** @type {HTMLElement | null} */ (focusedElement());
  if (event?.type === "blur") {
    if (event.target === window) checkDeparture();
  } else if (event?.type !== "focusout") {
    const isTyping = event?.key !== "Tab" && element?.matches(":read-write");
    home = element && isTyping ? { element, at: performance.now() } : undefined;
    keepLooking();
  }
  if (event?.type !== "keydown") setTimeout(tellGuards);
}

/**
 * Reports whether the user's keyboard is elsewhere, "given" when the page gives it to `frame`, and
 * `null` when `frame` took it from a text field. Returns the way to stop.
 * @type {(frame: HTMLElement, report: (news: boolean | "given" | null) => void) => () => void}
 */
export function watchFocus(frame, report) {
  if (frames.size === 0) {
    for (const type of EVENTS) addEventListener(type, hear, true);
    hear();
  } else setTimeout(tellGuards);
  frames.set(frame, { report, invitedAt: -Infinity });
  /** @type {(options?: FocusOptions) => void} */
  const give = (options) => {
    inviteFocus(frame);
    HTMLElement.prototype.focus.call(frame, options);
    // That reaches only the frame around the widget.
    if (focusedElement() === frame) report("given");
  };
  frame.focus = (options) => {
    give(options);
    const holder = focusedElement();
    // Firefox gives no frame of another origin the focus while it handles a key.
    if (holder !== frame) setTimeout(() => frames.has(frame) && focusedElement() === holder && give(options));
  };
  return () => {
    frames.delete(frame);
    if (frames.size > 0) return;
    home = undefined;
    for (const type of EVENTS) removeEventListener(type, hear, true);
  };
}

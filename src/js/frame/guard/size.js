// The height of a widget that reports none, or too little for what it shows.
import { tell } from "./channel.js";
import { findAll, on, soon } from "./hooks.js";
import { watchMenus } from "./menus.js";
import { checkScrollingSoon, keepScrollable } from "./scrolling.js";

const SIZE_CHANGED = "ui/notifications/size-changed";
/** Time for a widget to speak for itself. */
const SILENCE_MS = 300;
/** A body's margins, with nothing between them. */
const MARGINS_PX = 16;
/** A frame's height where the embedder chose none, and the most that a page which scrolls inside is given. */
const [DEFAULT_PX, ROOMY_PX] = [150, 600];
const DRAWN = "img, svg, canvas, video, iframe, input, button, textarea, select";

let hasSpoken = false;
/** A dialect has asked for a frame that fits. */
let mustFit = false;
/** The widget's own last report. @type {number | undefined} */
let ownHeight;
/** The height of the frame before any report. */
let firstHeight = 0;
let sentHeight = -1;
/** What its open menus need. */
let menuHeight = 0;
/** So far its height has only ever been the frame's, as with `height: 100%`. */
let fillsFrame = true;
/** @type {(() => void) | undefined} */
let stopMeasuring;

/** The room for content that is positioned, and so adds nothing to the document's height. */
function positionedHeight() {
  const root = findAll("body *")
    .slice(0, 100)
    .find(
      (element) =>
        /absolute|fixed/.test(getComputedStyle(element).position) &&
        element.offsetWidth > 1 &&
        (element.innerText.trim() || element.matches(DRAWN) || element.querySelector(DRAWN)),
    );
  return root ? Math.max(firstHeight, root.scrollHeight) : 0;
}

/**
 * The room for a page that fills whatever frame it has and scrolls inside, and so never asks for more.
 * @type {(height: number) => number}
 */
function scrolledHeight(height) {
  if (innerHeight) fillsFrame &&= firstHeight === DEFAULT_PX && Math.abs(height - innerHeight) <= 1;
  const scroller =
    fillsFrame &&
    findAll("body, body *:not(textarea)")
      .slice(0, 100)
      .find(
        (element) =>
          element.scrollHeight > element.clientHeight + 1 &&
          /auto|scroll/.test(getComputedStyle(element).overflowY),
      );
  return scroller ? Math.min(ROOMY_PX, innerHeight + scroller.scrollHeight - scroller.clientHeight) : 0;
}

function wantedHeight() {
  const [root, body] = [findAll(":root")[0], findAll("body")[0]];
  if (!root || !body) return undefined;
  const flow = Math.ceil(root.getBoundingClientRect().height);
  if (ownHeight !== undefined)
    return ownHeight > MARGINS_PX ? scrolledHeight(flow) || ownHeight : positionedHeight() || ownHeight;
  const overflow = root.scrollHeight > root.clientHeight ? root.scrollHeight : 0;
  const scrolled = scrolledHeight(flow);
  if (scrolled) return scrolled;
  const height = body.offsetHeight ? Math.max(flow, overflow) : positionedHeight();
  // A widget that speaks the protocol may rely on the height that the host gave it.
  if (hasSpoken && !mustFit) return overflow || sentHeight >= 0 ? Math.max(height, firstHeight) : undefined;
  return body.innerText.trim() || body.querySelector(DRAWN) || overflow ? height : undefined;
}

function sendHeight() {
  firstHeight ||= innerHeight || 150;
  const wanted = stopMeasuring ? wantedHeight() : ownHeight;
  const height = menuHeight ? Math.max(menuHeight, wanted ?? 0) : wanted;
  if (height !== undefined && height !== sentHeight) tell(SIZE_CHANGED, { height: (sentHeight = height) });
}

/** By a timer, since a frame with no height gets no animation frames. */
const schedule = soon(sendHeight, 16);

function startMeasuring() {
  stopMeasuring?.();
  const [sizes, changes] = [new ResizeObserver(schedule), new MutationObserver(schedule)];
  for (const element of findAll(":root, body, body > *").slice(0, 20)) sizes.observe(element);
  changes.observe(document, { childList: true, subtree: true });
  stopMeasuring = () => (sizes.disconnect(), changes.disconnect(), (stopMeasuring = undefined));
  schedule();
}

/** Sees each message of the widget's. Gives whether the guard reports in its place. @type {(message: any) => boolean} */
export function takesSize(message) {
  hasSpoken ||= message?.jsonrpc !== undefined;
  const height = message?.method === SIZE_CHANGED ? message.params?.height : undefined;
  if (typeof height !== "number") return false;
  firstHeight ||= innerHeight || 150;
  checkScrollingSoon();
  ownHeight = height;
  if (menuHeight > height) return true;
  sentHeight = height;
  const room = height > MARGINS_PX ? scrolledHeight(height) : positionedHeight();
  if (height > MARGINS_PX && !fillsFrame) return (stopMeasuring?.(), false);
  startMeasuring();
  if (!room) return false;
  sentHeight = -1;
  return true;
}

export function watchSize() {
  keepScrollable();
  watchMenus((height) => {
    menuHeight = height;
    sendHeight();
  });
  const measureIfSilent = () => ownHeight === undefined && startMeasuring();
  on("DOMContentLoaded", () => setTimeout(measureIfSilent, SILENCE_MS));
  on("casement-fit", () => ((mustFit = true), measureIfSilent()));
}

// Keeps a widget over an element of the embedder's. No event says that an element has moved, so its
// box is read for each frame that the page draws.
import { safely } from "../../shared/json.js";

/** @type {WeakMap<Element, () => void>} How to send back the widget that each box holds. */
const occupants = new WeakMap();

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Area */

/** How many points of a box are tried for an overlay in each frame. */
const PROBES = 4;
/** Steps that spread those points evenly, however many have been tried. */
const [STEP_X, STEP_Y] = [0.75488, 0.56984];

/** @type {(node: any) => Element | undefined} */
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;

/** @type {(outer: Element, inner: Element | undefined) => boolean} */
const holds = (outer, inner) => !!inner && (inner === outer || holds(outer, parentOf(inner)));

/** @type {(one: Area, other: Area) => Area} */
const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});

/** @type {(area: Area) => boolean} */
const hasRoom = ({ left, top, right, bottom }) => left < right && top < bottom;

/** @type {(area: Area, hole: Area) => Area[]} */
function around(area, hole) {
  const { left, top, right, bottom } = overlap(area, hole);
  if (!hasRoom({ left, top, right, bottom })) return [area];
  return [
    { ...area, bottom: top },
    { ...area, top: bottom },
    { left: area.left, top, right: left, bottom },
    { left: right, top, right: area.right, bottom },
  ].filter(hasRoom);
}

/** The topmost first, in shadow trees too. @type {(root: Document | ShadowRoot, x: number, y: number) => Element[]} */
const stackAt = (root, x, y) =>
  root
    .elementsFromPoint(x, y)
    .filter((element) => element.getRootNode() === root)
    .flatMap((element) => [...(element.shadowRoot ? stackAt(element.shadowRoot, x, y) : []), element]);

/** A clear layer that only catches clicks hides nothing. @type {(element: Element) => boolean} */
function isPainted(element) {
  const { backgroundColor, backgroundImage } = getComputedStyle(element);
  const hasFill = !/^rgba.*, 0\)|\/ 0\)/.test(backgroundColor) || backgroundImage !== "none";
  return (
    (hasFill || element.matches("iframe, img, canvas, video")) &&
    element.checkVisibility({ opacityProperty: true })
  );
}

/**
 * No `z-index` reaches above the top layer, so the widget is cut away wherever the page draws over
 * its box. Gives a function that finds those areas within `room`, more of them with each call.
 * @type {(panel: Element, box: Element) => (room: Area) => Area[]}
 */
function coverFinder(panel, box) {
  /** @type {Set<Element>} */
  const covers = new Set();
  let probes = 0;
  /** @type {(area: Area, across: number, down: number) => Element[]} */
  function above({ left, top, right, bottom }, across, down) {
    const stack = stackAt(document, left + (right - left) * across, top + (bottom - top) * down);
    // A page that shows an overlay may make the box inert, which takes it out of the stack.
    return stack
      .slice(0, stack.includes(box) ? stack.indexOf(box) : undefined)
      .filter(
        (other) => !holds(panel, other) && !holds(box, other) && !holds(other, panel) && !holds(other, box),
      )
      .filter((other) => !other.closest(":modal") && isPainted(other));
  }
  return (room) => {
    for (const end = probes + PROBES; probes < end; probes++)
      for (const cover of above(room, (0.5 + probes * STEP_X) % 1, (0.5 + probes * STEP_Y) % 1))
        covers.add(cover);
    /** @type {Area[]} */
    const areas = [];
    for (const cover of covers) {
      const area = overlap(room, cover.getBoundingClientRect());
      const isKnown = areas.some((known) => around(area, known).length === 0);
      if (!isKnown && hasRoom(area) && above(area, 0.5, 0.5).includes(cover)) areas.push(area);
      else covers.delete(cover);
    }
    return areas;
  };
}

/** @type {(box: Element) => Element[]} The ancestors that cut off what scrolls out of them. */
function clippersOf(box) {
  const clippers = [];
  for (let node = /** @type {any} */ (box); getComputedStyle(node).position !== "fixed";) {
    node = parentOf(node);
    if (!node || node === document.body) break;
    if (getComputedStyle(node).overflow !== "visible") clippers.push(node);
  }
  return clippers;
}

/**
 * `leave` is called when the box leaves the page, or another widget comes to it.
 * @type {(panel: HTMLElement, box: Element, leave: () => void, until: AbortSignal) => void}
 */
export function followBox(panel, box, leave, until) {
  occupants.get(box)?.();
  occupants.set(box, leave);
  const findCovers = coverFinder(panel, box);
  let [request, last] = [0, ""];
  until.addEventListener("abort", () => {
    cancelAnimationFrame(request);
    if (occupants.get(box) === leave) occupants.delete(box);
  });

  (function follow() {
    if (!box.isConnected) return leave();
    request = requestAnimationFrame(follow);
    const { x, y } = box.getBoundingClientRect();
    const { clientWidth: width, clientHeight: height } = box;
    const [left, top] = [x + box.clientLeft, y + box.clientTop];
    /** @type {Area} */
    let room = { left, top, right: left + width, bottom: top + height };
    for (const clipper of clippersOf(box)) room = overlap(room, clipper.getBoundingClientRect());
    let parts = [room].filter(hasRoom);
    for (const cover of hasRoom(room) ? findCovers(room) : [])
      parts = parts.flatMap((part) => around(part, cover));
    const outline = parts.map(
      (part) =>
        `M${part.left - left} ${part.top - top}H${part.right - left}V${part.bottom - top}H${part.left - left}Z`,
    );
    const { borderRadius, visibility } = getComputedStyle(box);
    const style = {
      inset: `${top}px auto auto ${left}px`,
      width: `${width}px`,
      height: `${height}px`,
      clipPath: parts.length > 0 ? `path("${outline.join("")}")` : "inset(50%)",
      borderRadius,
      visibility: width && height ? visibility : "hidden",
    };
    if (last !== (last = JSON.stringify(style))) Object.assign(panel.style, style);
  })();
}

/** A revoked proxy has no prototype to compare. @type {(value: unknown) => boolean} */
export const isInPage = (value) => !!safely(() => value instanceof Element && value.isConnected);

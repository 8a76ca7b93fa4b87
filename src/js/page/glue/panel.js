// Keeps a widget over an element of the embedder's. No event says that an element has moved, so its
// box is read for each frame that the page draws.

/** @type {WeakMap<Element, () => void>} How to send back the widget that each box holds. */
const occupants = new WeakMap();

/** @type {(box: Element) => Element[]} The ancestors that cut off what scrolls out of them. */
function clippersOf(box) {
  const clippers = [];
  for (let node = /** @type {any} */ (box); getComputedStyle(node).position !== "fixed";) {
    node = node.assignedSlot ?? node.parentElement ?? node.getRootNode().host;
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
    const rooms = clippersOf(box).map((clipper) => clipper.getBoundingClientRect());
    /** @type {(beyond: (room: DOMRect) => number) => string} */
    const cut = (beyond) => `${Math.max(0, ...rooms.map(beyond))}px`;
    const { borderRadius, visibility } = getComputedStyle(box);
    const style = {
      inset: `${top}px auto auto ${left}px`,
      width: `${width}px`,
      height: `${height}px`,
      clipPath: `inset(${cut((room) => room.top - top)} ${cut((room) => left + width - room.right)} ${cut((room) => top + height - room.bottom)} ${cut((room) => room.left - left)})`,
      borderRadius,
      visibility: width && height ? visibility : "hidden",
    };
    if (last !== (last = JSON.stringify(style))) Object.assign(panel.style, style);
  })();
}

/** @type {(value: unknown) => boolean} */
export function isInPage(value) {
  try {
    return value instanceof Element && value.isConnected;
  } catch {
    // A revoked proxy has no prototype to compare.
    return false;
  }
}

// Tells the host when the user acts in this frame, in a way that the widget cannot imitate.
import { post } from "./channel.js";

/** A key that comes this soon after the focus may have been meant for the place that lost it. */
const SETTLING_MS = 250;

/** The widget can write to the port but never sees this number, so it cannot claim a gesture. */
export const proof = Number(crypto.getRandomValues(new BigUint64Array(1))[0]) + 1;

// Bound before the widget runs, since whoever saw a listener could call it with a forged event.
const addListener = addEventListener.bind(window);
const now = performance.now.bind(performance);
const [keyOf, pointerTypeOf] = [getter(KeyboardEvent, "key"), getter(PointerEvent, "pointerType")];
let focusedAt = -Infinity;

/** @type {(kind: Function, name: string) => (event: Event) => unknown} */
function getter({ prototype }, name) {
  return Function.prototype.call.bind(
    /** @type {Function} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get),
  );
}

/**
 * A mouse acts as it goes down. A finger or a pen may only be scrolling, which ends with no `pointerup`.
 * @type {(event: Event) => boolean}
 */
export const isPress = (event) => event.isTrusted && pointerTypeOf(event) === "mouse";

/** @type {(event: Event) => unknown} */
const onFocus = (event) => event.isTrusted && (focusedAt = now());
/** @type {(event: Event) => unknown} */
const onDown = (event) => isPress(event) && post(proof);
/** @type {(event: Event) => unknown} */
const onUp = (event) => event.isTrusted && !isPress(event) && post(proof);
/** @type {(event: Event) => unknown} */
const onKey = (event) =>
  event.isTrusted && keyOf(event) !== "Escape" && now() - focusedAt > SETTLING_MS && post(proof);

export function listenForGestures() {
  // Not in the capture phase, so that it hears only of the window's own focus.
  addListener("focus", onFocus);
  addListener("pointerdown", onDown, true);
  addListener("pointerup", onUp, true);
  addListener("keydown", onKey, true);
}

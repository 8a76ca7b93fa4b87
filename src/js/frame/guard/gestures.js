// Tells the host when the user acts in this frame, in a way that the widget cannot imitate.
import { post } from "./channel.js";

/** A key that comes this soon after the focus may have been meant for the place that lost it. */
const SETTLING_MS = 250;

/** The widget can write to the port but never sees this number, so it cannot claim a gesture. */
export const proof = Number(crypto.getRandomValues(new BigUint64Array(1))[0]) + 1;

// Bound before the widget runs, since whoever saw a listener could call it with a forged event.
const addListener = addEventListener.bind(window);
const now = performance.now.bind(performance);
let focusedAt = -Infinity;

/** @type {(event: Event) => unknown} */
const onFocus = (event) => event.isTrusted && (focusedAt = now());
/** @type {(event: Event) => unknown} */
const onPointer = (event) => event.isTrusted && post(proof);
/** @type {(event: KeyboardEvent) => unknown} */
const onKey = (event) => event.key !== "Escape" && now() - focusedAt > SETTLING_MS && onPointer(event);

export function listenForGestures() {
  // Not in the capture phase, so that it hears only of the window's own focus.
  addListener("focus", onFocus);
  addListener("pointerdown", onPointer, true);
  addListener("mousedown", onPointer, true);
  addListener("keydown", onKey, true);
}

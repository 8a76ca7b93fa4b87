// A widget that counts on getting the height it asks for may forbid scrolling. In a panel, or under a
// maximum height, its end would then be out of reach.
import { findAll, on, soon } from "./hooks.js";

/** Time for the host to give the height that was asked for. */
const SETTLE_MS = 300;
/** A canvas that fills its frame leaves the gap of a line of text below it. */
const SLACK_PX = 8;

/** An animation overrides the widget's own styles and leaves them as they are. @type {Animation[]} */
let overrides = [];

/** Positioned content does not count, since it may be out of view on purpose. */
const isCutOff = () =>
  findAll("body > *").some(
    (element) =>
      /static|relative/.test(getComputedStyle(element).position) &&
      element.offsetTop + element.offsetHeight > innerHeight + SLACK_PX,
  );

function check() {
  if (!isCutOff()) {
    for (const override of overrides.splice(0)) override.cancel();
  } else if (!overrides.some(({ effect }) => /** @type {KeyframeEffect} */ (effect).target?.isConnected)) {
    overrides = findAll(":root, body")
      .filter((element) => getComputedStyle(element).overflowY === "hidden")
      .map((element) => element.animate({ overflowY: ["auto", "auto"] }, { fill: "forwards" }));
  }
}

export const checkScrollingSoon = soon(check, SETTLE_MS);

export function keepScrollable() {
  for (const type of ["DOMContentLoaded", "resize", "pointerover", "wheel"]) on(type, checkScrollingSoon);
}

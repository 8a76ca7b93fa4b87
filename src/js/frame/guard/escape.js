// Escape leaves fullscreen, unless it closes something inside the widget.
import { tell } from "./channel.js";
import { asDefault, findAll, on, reached } from "./hooks.js";

/** What Escape is sure to be meant for. */
const CLOSABLE = "dialog:modal, :popover-open:not([popover=manual]), [aria-modal=true]";
/** What it may be meant for. */
const MAYBE_CLOSABLE = "dialog[open], [role=dialog], [role=menu], [role=listbox], [aria-expanded=true]";

/** @type {(selector: string) => number} */
const countShown = (selector) => findAll(selector).filter((element) => element.checkVisibility()).length;

export function watchEscape() {
  on("keydown", (event) => {
    if (event.key !== "Escape" || event.isComposing || event.repeat) return;
    if (countShown(CLOSABLE) || reached(event, CLOSABLE)) return;
    const before = countShown(MAYBE_CLOSABLE);
    // A framework takes its menu away a moment after the event.
    asDefault(event, () =>
      setTimeout(() => countShown(MAYBE_CLOSABLE) < before || tell("casement/escape"), before && 100),
    );
  });
}

// Asks the user whether to open a link or save a file, outside the widget's frame.
import { button, element, LIFTED, RAISED, ROW } from "./layout.js";
import { focusedElement, isEscape, raise } from "./page.js";

/** Fixed to the viewport, so that a widget cannot move it under the pointer by resizing. */
const BOX = `${RAISED}${LIFTED}${ROW}flex-flow:wrap;width:min(480px,100% - 32px);margin:auto;pointer-events:auto;visibility:visible`;
const SUBJECT = `width:100%;max-height:4.4em;overflow:auto;overflow-wrap:anywhere;font-family:monospace;direction:ltr`;
const ROW_PX = 168;

/** @type {(Element | undefined)[]} The widget that asks in each row. No prompt moves under the pointer. */
const rows = [];

/**
 * Whether the user agreed. A widget has one prompt at a time, and holds up no other widget's.
 * @param {HTMLElement} panel
 * @param {{ question: string, subject: string, yes: string, no: string }} words
 * @param {number} deafMs
 * @param {AbortSignal} signal
 * @returns {Promise<boolean>}
 */
export async function confirm(panel, { question, subject, yes, no }, deafMs, signal) {
  if (rows.includes(panel)) return false;
  const row = [...rows, undefined].indexOf(undefined);
  rows[row] = panel;
  const bottom = 24 + (row % Math.max(1, Math.floor(innerHeight / ROW_PX))) * ROW_PX;
  const box = element("div", `${BOX};inset:auto 0 ${bottom}px`, "prompt");
  Object.assign(box, { popover: "manual", role: "alertdialog", ariaLabel: question });
  const before = /** @type {HTMLElement | null} */ (focusedElement());
  // Someone who is typing elsewhere keeps the focus.
  const inWidget = panel.contains(before) ? before : null;

  const hasAgreed = await new Promise((answer) => {
    const [cancel, agree] = [button(no, () => answer(false)), button(yes, () => answer(true))];
    agree.disabled = true;
    Object.assign(agree.style, { opacity: ".5", pointerEvents: "none" });
    setTimeout(() => {
      agree.disabled = false;
      Object.assign(agree.style, { opacity: "", pointerEvents: "" });
    }, deafMs);
    box.onkeydown = (event) => void (isEscape(event) && (event.preventDefault(), answer(false)));
    signal.addEventListener("abort", () => answer(false));
    const shown = Object.assign(element("div", SUBJECT, "", subject), { tabIndex: 0 });
    box.append(element("div", "width:100%", "", question), shown, cancel, agree);
    raise(panel.appendChild(box));
    if (inWidget) cancel.focus();
  });
  if (box.contains(focusedElement())) inWidget?.focus();
  box.remove();
  rows[row] = undefined;
  return hasAgreed;
}

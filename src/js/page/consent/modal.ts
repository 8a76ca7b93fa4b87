// What the consent dialog and a tool's form share: one queue, one look, and the way to stop a widget that nags.
import { CasementError } from "../../shared/error.js";
import { armAfterQuiet } from "./arming.js";

/** Every host in the page shares this, so that one question never lies on top of another. */
let queue: Promise<unknown> = Promise.resolve();

export function inTurn<Value>(ask: () => Promise<Value>): Promise<Value> {
  const answer = queue.then(ask);
  queue = answer.catch(() => {});
  return answer;
}

/**
 * Threat: a widget asks again after each refusal, and the modal dialog keeps the user from the page.
 * So a widget whose last question was refused can be blocked. Cost: only a reload lifts the block.
 */
export const refused = new Map<string, "deny" | "block">();

export const askerOf = (server: { id: string } | undefined, resourceUri: string): string =>
  JSON.stringify([server?.id, resourceUri]);

/** An element of this name, with `box` in its shadow. */
export function enclose(name: string, styles: string, box: HTMLElement): HTMLElement {
  const host = document.createElement(name);
  const root = host.attachShadow({ mode: "open" });
  // A constructed sheet and no markup, for pages with a strict CSP or Trusted Types.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  root.adoptedStyleSheets = [sheet];
  root.append(box);
  box.tabIndex = -1;
  return host;
}

function focusedElement(): HTMLElement | null {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused as HTMLElement | null;
}

/** Shows `box` until `signal` aborts. The `guarded` buttons take no click that was already coming. */
export function showModal(
  host: HTMLElement,
  box: HTMLDialogElement,
  guarded: HTMLElement[],
  onDismiss: () => void,
  signal: AbortSignal,
): void {
  function raise(): void {
    box.close();
    box.showModal();
    // On no button, so that a user who was typing answers nothing.
    box.focus();
    box.scrollTop = 0;
    disarm();
  }

  const before = focusedElement();
  document.body.append(host);
  const disarm = armAfterQuiet(box, guarded, signal);
  box.addEventListener("close", () => box.open || onDismiss(), { signal });
  // The page's own shortcuts, and Escape for a fullscreen widget, are not meant while this is open.
  box.addEventListener("keydown", (event) => event.stopPropagation());
  window.addEventListener("casement-raised", raise, { signal });
  signal.addEventListener("abort", () => {
    box.close();
    host.remove();
    // A dialog gives the focus back by itself, but not to a frame, and after a click not the caret to a field.
    if (before?.matches(":read-write")) before.blur();
    before?.focus?.({ preventScroll: true });
  });
  raise();
}

export function checkOptions(
  taker: string,
  options: { strings?: object },
  names: string[],
  strings: object,
): void {
  const unknown =
    Object.keys(options).find((key) => !names.includes(key)) ??
    Object.entries(options.strings ?? {}).find(
      ([key, text]) => !(key in strings) || typeof text !== "string",
    )?.[0];
  if (unknown === undefined) return;
  const message = `${taker} has no option or string ${JSON.stringify(unknown)}, or it is not text.`;
  throw new CasementError("invalid-option", message, `Its options are ${names.join(" and ")}.`);
}

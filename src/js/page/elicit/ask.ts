import type { ElicitContext, ElicitRequest, ElicitResult } from "../../shared/types/elicit.js";
import { armAfterQuiet } from "../consent/arming.js";
import { element } from "../consent/content.js";
import { askerOf, checkOptions, enclose, inTurn, refused, showModal } from "../consent/modal.js";
import { type Choice, drawForm } from "./form.js";
import { type FormStrings, STRINGS } from "./strings.js";
import { STYLES } from "./styles.js";

export interface ElicitFormOptions {
  strings?: Partial<FormStrings>;
  /** `false` asks in a dialog even where a chat has a place for the question. */
  inline?: boolean;
}

type Ask = (request: ElicitRequest, context: ElicitContext) => Promise<ElicitResult>;

const WATCH_MS = 100;

/** Shows as much of the form as fits, from its start. It waits a frame, in which a chat may scroll to its end. */
function bringIntoView(box: HTMLElement): void {
  requestAnimationFrame(() =>
    requestAnimationFrame(() => {
      for (const part of [box, box.querySelector("#title")]) part?.scrollIntoView({ block: "nearest" });
    }),
  );
}

/** Threat: a widget changes its height to move the form under a click. So each such move disarms it. */
function showInline(
  host: HTMLElement,
  box: HTMLElement,
  guarded: HTMLElement[],
  place: Element,
  signal: AbortSignal,
) {
  place.append(host);
  bringIntoView(box);
  const disarm = armAfterQuiet(box, guarded, signal);
  let top: number | undefined;
  function watch(): void {
    const now = box.getBoundingClientRect().top;
    if (top !== undefined && Math.abs(now - top) > 2) disarm();
    top = now;
  }
  const timer = setInterval(watch, WATCH_MS);
  window.addEventListener("pointerdown", watch, { signal, capture: true });
  window.addEventListener("scroll", () => (top = undefined), { signal, capture: true });
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    if (host.shadowRoot?.activeElement)
      place.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
    host.remove();
  });
}

function show(
  request: ElicitRequest,
  context: ElicitContext,
  strings: Required<FormStrings>,
  canBlock: boolean,
  place?: Element,
) {
  return new Promise<Choice>((resolve) => {
    const shown = new AbortController();
    const { signal } = shown;
    function choose(choice: Choice): void {
      shown.abort();
      resolve(choice);
    }
    const cancel = (): void => choose({ action: "cancel" });
    if (context.signal?.aborted) return cancel();
    const { form, guarded } = drawForm(request, context, strings, canBlock, choose);
    const box = place ? element("div", "inline", form) : element("dialog", "dialog whole", form);
    if (place) box.setAttribute("role", "group");
    box.setAttribute("aria-labelledby", "title");
    box.setAttribute("aria-describedby", "message");
    const host = enclose("casement-elicit", STYLES, box);
    context.signal?.addEventListener("abort", cancel, { signal });
    if (place) showInline(host, box, guarded, place, signal);
    else showModal(host, box as HTMLDialogElement, guarded, cancel, signal);
  });
}

async function ask(
  request: ElicitRequest,
  context: ElicitContext,
  options: ElicitFormOptions,
): Promise<ElicitResult> {
  const strings = { ...STRINGS, ...options.strings };
  const { server, widget, signal, container } = context;
  const place = options.inline === false ? undefined : container;
  // The chat may be about to draw the place.
  if (place && !place.isConnected) await new Promise((resolve) => setTimeout(resolve, WATCH_MS));
  if (place?.isConnected) return (await show(request, context, strings, false, place)) as ElicitResult;
  return inTurn(async () => {
    const asker = widget && askerOf(server, widget.resourceUri);
    const last = asker && refused.get(asker);
    if (last === "block") return { action: "decline" };
    const choice = await show(request, context, strings, last === "deny");
    if (asker && choice.action === "accept") refused.delete(asker);
    else if (asker && !signal?.aborted) refused.set(asker, choice.action === "block" ? "block" : "deny");
    return choice.action === "block" ? { action: "decline" } : choice;
  });
}

/** A ready `onElicit`. Call it to give options, or pass it as it is. */
export function elicitForm(request: ElicitRequest, context: ElicitContext): Promise<ElicitResult>;
export function elicitForm(options?: ElicitFormOptions): Ask;
export function elicitForm(given: ElicitRequest | ElicitFormOptions = {}, context?: ElicitContext): unknown {
  if ("message" in given) return ask(given, context ?? ({} as ElicitContext), {});
  checkOptions("elicitForm", given, ["strings", "inline"], STRINGS);
  return ((request, context) => ask(request, context, given)) satisfies Ask;
}

import { CasementError } from "../../shared/error.js";
import type { Answer, Question } from "../../shared/types/consent.js";
import { armAfterQuiet } from "./arming.js";
import { contentOf, element } from "./content.js";
import { type DialogStrings, STRINGS } from "./strings.js";
import { STYLES } from "./styles.js";

export interface DialogOptions {
  strings?: Partial<DialogStrings>;
  /** Whether "Always allow" is offered. Default true. */
  always?: boolean;
}

/** Every host in the page shares this, so that one question never lies on top of another. */
let queue: Promise<unknown> = Promise.resolve();

/**
 * Threat: a widget asks again after each denial, and the modal dialog keeps the user from the page.
 * So a widget whose last call was denied can be blocked. Cost: only a reload lifts the block.
 */
const refused = new Map<string, "deny" | "block">();
type Choice = Answer | "block";

/** A grant is asked once for each mount, so it cannot be repeated at will. */
const askerOf = ({ kind, server, widget }: Question): string | undefined =>
  kind === "call" ? JSON.stringify([server?.id, widget.resourceUri]) : undefined;

function draw(question: Question, { strings: own, always = true }: DialogOptions, canBlock: boolean) {
  const strings = { ...STRINGS, ...own };
  const content = contentOf(question, strings);
  const title = Object.assign(element("h2", "title", ...content.title), { id: "title" });
  const body = Object.assign(element("div", "body", ...content.body), { id: "body" });
  const choices: Choice[] = always ? ["deny", "always", "once"] : ["deny", "once"];
  if ("appOnly" in question) choices.push("widget");
  if (canBlock) choices.push("block");
  const buttons = choices.map((value) =>
    Object.assign(element("button", `button ${value}`, strings[value]), { value }),
  );
  const box = element("dialog", "dialog", title, body, element("div", "actions", ...buttons));
  box.setAttribute("role", "alertdialog");
  box.setAttribute("aria-labelledby", "title");
  box.setAttribute("aria-describedby", "body");
  box.tabIndex = -1;

  const host = document.createElement("casement-consent");
  const root = host.attachShadow({ mode: "open" });
  // A constructed sheet and no markup, for pages with a strict CSP or Trusted Types.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLES);
  root.adoptedStyleSheets = [sheet];
  root.append(box);
  return { host, box: box as HTMLDialogElement, body, buttons };
}

function show(question: Question, options: DialogOptions, canBlock: boolean): Promise<Choice> {
  return new Promise((resolve) => {
    const { host, box, body, buttons } = draw(question, options, canBlock);
    const shown = new AbortController();
    const { signal } = shown;

    function finish(choice: Choice): void {
      shown.abort();
      box.close();
      host.remove();
      resolve(choice);
    }

    function raise(): void {
      box.close();
      box.showModal();
      // On no button, so that a user who was typing answers nothing.
      box.focus();
      disarm();
    }

    document.body.append(host);
    const allowing = buttons.filter(({ value }) => value !== "deny" && value !== "block");
    const disarm = armAfterQuiet(box, allowing, signal);
    for (const button of buttons) button.addEventListener("click", () => finish(button.value));
    box.addEventListener("close", () => box.open || finish("deny"), { signal });
    // The page's own shortcuts, and Escape for a fullscreen widget, are not meant while this is open.
    box.addEventListener("keydown", (event) => event.stopPropagation());
    question.signal?.addEventListener("abort", () => finish("deny"), { signal });
    window.addEventListener("casement-raised", raise, { signal });
    raise();
    if (body.scrollHeight > body.clientHeight) body.tabIndex = 0;
  });
}

async function decide(question: Question, options: DialogOptions): Promise<Answer> {
  const asker = askerOf(question);
  const last = asker && refused.get(asker);
  if (question.signal?.aborted || last === "block") return "deny";
  const choice = await show(question, options, last === "deny");
  const isRefusal = choice === "deny" || choice === "block";
  if (asker && !question.signal?.aborted) {
    if (isRefusal) refused.set(asker, choice);
    else refused.delete(asker);
  }
  return isRefusal ? "deny" : choice;
}

function ask(question: Question, options: DialogOptions): Promise<Answer> {
  const answer = queue.then(() => decide(question, options));
  queue = answer.catch(() => {});
  return answer;
}

function checkOptions(options: DialogOptions): void {
  const unknown =
    Object.keys(options).find((key) => key !== "strings" && key !== "always") ??
    Object.entries(options.strings ?? {}).find(
      ([key, text]) => !(key in STRINGS) || typeof text !== "string",
    )?.[0];
  if (unknown === undefined) return;
  const message = `dialog has no option or string ${JSON.stringify(unknown)}, or it is not text.`;
  throw new CasementError("invalid-option", message, "See docs/consent.md.");
}

/** Asks the user in a modal dialog. Call it to give options, or pass it as it is. */
export function dialog(question: Question): Promise<Answer>;
export function dialog(options?: DialogOptions): (question: Question) => Promise<Answer>;
export function dialog(given: Question | DialogOptions = {}): unknown {
  if ("kind" in given) return ask(given, {});
  checkOptions(given);
  return (question: Question) => ask(question, given);
}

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

function draw(question: Question, { strings: own, always = true }: DialogOptions) {
  const strings = { ...STRINGS, ...own };
  const content = contentOf(question, strings);
  const title = Object.assign(element("h2", "title", ...content.title), { id: "title" });
  const body = Object.assign(element("div", "body", ...content.body), { id: "body" });
  const answers: Answer[] = always ? ["deny", "always", "once"] : ["deny", "once"];
  const buttons = answers.map((value) =>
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

function show(question: Question, options: DialogOptions): Promise<Answer> {
  return new Promise((resolve) => {
    if (question.signal?.aborted) return resolve("deny");
    const { host, box, body, buttons } = draw(question, options);
    const shown = new AbortController();
    const { signal } = shown;

    function finish(answer: Answer): void {
      shown.abort();
      box.close();
      host.remove();
      resolve(answer);
    }

    function raise(): void {
      box.close();
      box.showModal();
      // On no button, so that a user who was typing answers nothing.
      box.focus();
      disarm();
    }

    document.body.append(host);
    const disarm = armAfterQuiet(box, buttons.slice(1), signal);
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

function ask(question: Question, options: DialogOptions): Promise<Answer> {
  const answer = queue.then(() => show(question, options));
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

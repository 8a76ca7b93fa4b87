import type { Answer, Question } from "../../shared/types/consent.js";

import { contentOf, element } from "./content.js";
import { askerOf, checkOptions, enclose, inTurn, refused, showModal } from "./modal.js";
import { type DialogStrings, STRINGS } from "./strings.js";
import { STYLES } from "./styles.js";

export interface DialogOptions {
  strings?: Partial<DialogStrings>;
  /** Whether "Always allow" is offered. Default true. */
  always?: boolean;
}

type Choice = Answer | "block";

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
  const box = element(
    "dialog",
    question.kind === "call" ? "dialog whole" : "dialog",
    title,
    body,
    element("div", "actions", ...buttons),
  );
  box.setAttribute("role", "alertdialog");
  box.setAttribute("aria-labelledby", "title");
  box.setAttribute("aria-describedby", "body");
  const host = enclose("casement-consent", STYLES, box);
  return { host, box: box as HTMLDialogElement, body, buttons };
}

function show(question: Question, options: DialogOptions, canBlock: boolean): Promise<Choice> {
  return new Promise((resolve) => {
    const { host, box, body, buttons } = draw(question, options, canBlock);
    const shown = new AbortController();
    const { signal } = shown;

    function finish(choice: Choice): void {
      shown.abort();
      resolve(choice);
    }
    const allowing = buttons.filter(({ value }) => value !== "deny" && value !== "block");
    for (const button of buttons) button.addEventListener("click", () => finish(button.value));
    question.signal?.addEventListener("abort", () => finish("deny"), { signal });
    showModal(host, box, allowing, () => finish("deny"), signal);
    if (body.scrollHeight > body.clientHeight) body.tabIndex = 0;
  });
}

async function decide(question: Question, options: DialogOptions): Promise<Answer> {
  // A grant is asked once for each mount, so it cannot be repeated at will. The model's calls are not the widget's doing.
  const asker =
    question.kind === "call" && !("caller" in question)
      ? askerOf(question.server, question.widget.resourceUri)
      : undefined;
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

const ask = (question: Question, options: DialogOptions): Promise<Answer> =>
  inTurn(() => decide(question, options));

/** Asks the user in a modal dialog. Call it to give options, or pass it as it is. */
export function dialog(question: Question): Promise<Answer>;
export function dialog(options?: DialogOptions): (question: Question) => Promise<Answer>;
export function dialog(given: Question | DialogOptions = {}): unknown {
  if ("kind" in given) return ask(given, {});
  checkOptions("dialog", given, ["strings", "always"], STRINGS);
  return (question: Question) => ask(question, given);
}

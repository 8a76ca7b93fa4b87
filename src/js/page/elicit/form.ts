// A tool's question as a form. All that a server wrote goes in as text.
import { stageOf } from "../../shared/sign-in.js";
import type { ElicitContext, ElicitRequest, ElicitResult } from "../../shared/types/elicit.js";
import { argumentsBox, element, fill } from "../consent/content.js";
import { visible } from "../look/visible.js";
import { fieldOf } from "./fields.js";
import type { FormStrings } from "./strings.js";

const MOST_MESSAGE = 10_000;

export type Choice = ElicitResult | { action: "block" };

interface Content {
  body: HTMLElement[];
  /** Those that agree to something. */
  buttons: HTMLElement[];
}

function button(part: string, label: string, onClick: () => void, type = "button"): HTMLElement {
  const made = Object.assign(element("button", `button ${part}`, label), { type });
  made.addEventListener("click", (event) => {
    // An answer removes the form, and a browser warns when it then cannot submit it.
    event.preventDefault();
    onClick();
  });
  return made;
}

function fields(
  { properties, required }: Extract<ElicitRequest, { mode: "form" }>["requestedSchema"],
  strings: FormStrings,
  accept: (content: ElicitResult["content"]) => void,
): Content {
  const made = Object.entries(properties).map(([name, schema], at) => {
    const isRequired = Array.isArray(required) && required.includes(name);
    return { name, ...fieldOf(name, Object(schema), isRequired, `field-${at}`, strings) };
  });
  const read = () => made.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined);
  for (const { node, read } of made) node.addEventListener("input", read);
  function submit(): void {
    const content = Object.fromEntries(read());
    if (send.closest("form")?.reportValidity()) accept(content);
  }
  // Enter in a field clicks this too, so it has the same guard.
  const send = button("once accept", strings.accept, submit, "submit");
  return { body: made.map(({ node }) => node), buttons: [send] };
}

/** Nothing is fetched or opened before the user's click. The call goes on once they say that they are done. */
function visit(address: string, strings: FormStrings, accept: () => void): Content {
  const { protocol, host, origin, href } = new URL(address);
  const pieces = [`${protocol}//`, element("strong", "", host), href.slice(origin.length)];
  const shown = Object.assign(element("pre", "address", ...pieces), { dir: "ltr" });
  const warning = /(^|\.)xn--/.test(host) ? [element("p", "warning", strings.lookAlike)] : [];
  const proceed = Object.assign(button("once accept", strings.proceed, accept), { hidden: true });
  const open = button("once open", strings.open, () => {
    if (/^https?:$/.test(protocol)) window.open(href, "_blank", "noopener,noreferrer");
    open.setAttribute("part", "button open");
    proceed.hidden = false;
    proceed.focus();
  });
  const label = element("p", "label", strings.address);
  return {
    body: [element("div", "", label, shown), ...warning, element("p", "note", strings.addressNote)],
    buttons: [open, proceed],
  };
}

/**
 * An approval's message asks what the title does in its first line, and the rest is the arguments. A server
 * could send such a message too, so what would change by being parsed, as a repeated name does, gives nothing.
 */
function argumentsIn(message: string): unknown {
  const json = message.slice(message.indexOf("\n") + 1);
  try {
    const input = JSON.parse(json);
    return JSON.stringify(input) === json ? input : undefined;
  } catch {
    return undefined;
  }
}

function formOf(
  title: (Node | string)[],
  body: HTMLElement[],
  actions: (HTMLElement | string)[],
): HTMLElement {
  const form = element(
    "form",
    "form",
    Object.assign(element("h2", "title", ...title), { id: "title" }),
    element("div", "body", ...body),
    element("div", "actions", ...actions),
  );
  form.addEventListener("submit", (event) => event.preventDefault());
  return Object.assign(form, { noValidate: true });
}

export function drawForm(
  request: ElicitRequest,
  { server, tool, widget }: ElicitContext,
  strings: Required<FormStrings>,
  canBlock: boolean,
  choose: (choice: Choice) => void,
): { form: HTMLElement; guarded: HTMLElement[] } {
  const names = {
    server: server?.name ?? strings.unnamedServer,
    tool: tool?.title || tool?.name || "",
    widget: widget?.title ?? "",
    count: String(request.message.length - MOST_MESSAGE),
  };
  const say = (part: string, template: string): HTMLElement => element("p", part, ...fill(template, names));
  const refusal = (action: "cancel" | "decline" | "block", label = strings[action]) =>
    button(action, label, () => choose({ action }));
  const block = canBlock ? refusal("block") : "";
  const messageOf = (text: string): HTMLElement =>
    Object.assign(element("p", "message", visible(text.slice(0, MOST_MESSAGE))), { id: "message" });

  const stage = stageOf(request);
  if (stage) {
    const label = stage === "needed" ? strings.signInOpen : strings.signInAgain;
    const accept = button("once accept", label, () => choose({ action: "accept" }));
    const texts = { needed: strings.signInNeeded, waiting: strings.signInWaiting, failed: request.message };
    const actions = [refusal("decline", strings.signInLater), accept, block];
    return {
      form: formOf(fill(strings.signIn, names), [messageOf(texts[stage])], actions),
      guarded: [accept],
    };
  }

  const clipped = request.message.length > MOST_MESSAGE ? [say("warning clipped", strings.clipped)] : [];
  if (request.mode !== "url" && "casement/approval" in request.requestedSchema) {
    const accept = button("once accept", strings.allow, () => choose({ action: "accept", content: {} }));
    const intro = say("intro", widget ? strings.approvalFromWidget : strings.approvalIntro);
    const input = argumentsIn(request.message);
    const box = argumentsBox(input, strings);
    const values = box ? [Object.assign(box, { id: "message" })] : [];
    const sent = input ? values : [messageOf(request.message), ...clipped];
    const actions = [refusal("decline", strings.deny), accept, block];
    return {
      form: formOf(fill(strings.approvalTitle, names), [intro, ...sent], actions),
      guarded: [accept],
    };
  }

  const { body, buttons } =
    request.mode === "url"
      ? visit(request.url, strings, () => choose({ action: "accept" }))
      : fields(request.requestedSchema, strings, (content) => choose({ action: "accept", content }));
  if (request.mode !== "url" && body.length > 0) body.push(say("note", strings.note));

  const source = tool ? (widget ? strings.fromWidget : strings.fromTool) : strings.fromUnknown;
  const form = formOf(
    fill(strings.title, names),
    [say("intro", source), messageOf(request.message), ...clipped, ...body],
    [refusal("cancel"), refusal("decline"), ...buttons, block],
  );
  return { form, guarded: buttons };
}

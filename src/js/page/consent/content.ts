// A question in words. All that a server or widget wrote goes in as text.
import type { Question } from "../../shared/types/consent.js";
import { drawValues, type ValueWords } from "../look/values.js";
import { visible } from "../look/visible.js";
import type { STRINGS } from "./strings.js";

type DialogStrings = typeof STRINGS;

const MOST_NAME = 80;
const MOST_DESCRIPTION = 1000;
const MOST_TEXT = 100_000;

export function element(tag: string, part: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  if (part) made.setAttribute("part", part);
  made.append(...children);
  return made;
}

/** It has no scrollbar of its own, so a dialog's buttons come after all of it. */
export function argumentsBox(input: unknown, words: ValueWords): HTMLElement | undefined {
  const values = drawValues<HTMLElement>(input, words, (tag, properties, ...children) =>
    Object.assign(element(tag, "", ...children), properties),
  );
  return values ? element("div", "arguments", values) : undefined;
}

/** Isolated, so that a name in another script does not reorder the sentence around it. */
function named(name: string): HTMLElement {
  return element("bdi", "", visible(name.length > MOST_NAME ? `${name.slice(0, MOST_NAME)}…` : name));
}

export function fill(template: string, names: Record<string, string>): (Node | string)[] {
  return template.split(/\{(\w+)\}/).map((piece, at) => (at % 2 ? named(names[piece] ?? "") : piece));
}

function site(origin: string, strings: DialogStrings): HTMLElement {
  // Never clipped, since the end of a host is what says whose it is.
  const shown = Object.assign(element("bdi", "", origin.replace(/^https:\/\/(\*\.)?/, "")), { dir: "ltr" });
  const [before = "", after = ""] = origin.startsWith("https://*.")
    ? strings.anySubdomain.split("{site}")
    : [];
  return element("span", "site", " ", before, shown, after);
}

export function contentOf(
  question: Question,
  strings: DialogStrings,
): { title: (Node | string)[]; body: Node[] } {
  const names: Record<string, string> = {
    server: question.server?.name ?? strings.unnamedServer,
    widget: question.widget.title,
  };
  const say = (part: string, template: string, more = {}): HTMLElement =>
    element("p", part, ...fill(template, { ...names, ...more }));

  function labelled(label: string, box: HTMLElement, ...after: HTMLElement[]): HTMLElement {
    const heading = Object.assign(say("label", label), { id: box.part.value });
    box.setAttribute("role", "group");
    box.setAttribute("aria-labelledby", heading.id);
    return element("div", "", heading, box, ...after);
  }

  function quote(part: string, label: string, text: string, most = MOST_TEXT): HTMLElement {
    const box = element("pre", part, visible(text.slice(0, most)));
    Object.assign(box, { tabIndex: 0, dir: part === "arguments" ? "ltr" : "auto" });
    const count = String(text.length - most);
    const rest = text.length > most ? [say("warning clipped", strings.clipped, { count })] : [];
    return labelled(label, box, ...rest);
  }

  function sent(input: unknown): HTMLElement {
    const json = JSON.stringify(input ?? {});
    if (json.length > MOST_TEXT) return quote("arguments", strings.arguments, json);
    const box = argumentsBox(input, strings) ?? element("div", "arguments", strings.noArguments);
    return labelled(strings.arguments, box);
  }

  if (question.kind === "grant") {
    const { grant } = question;
    const reaches = (["script", "connect", "media", "frame", "baseUri"] as const)
      .filter((use) => grant[use].length > 0)
      .map((use) => element("li", "", strings[use], ...grant[use].map((origin) => site(origin, strings))));
    const abilities = [...grant.permissions, ...grant.sandbox, ...(grant.features ?? [])].map((name) =>
      element("li", "", strings[name as keyof DialogStrings] ?? name),
    );
    // The short lines go first, so that a long list of sites cannot push the camera out of sight.
    const list = element("ul", "list", ...abilities, ...reaches);
    const body = [say("intro", strings.grantIntro), list, say("note", strings.grantNote)];
    return { title: fill(strings.grantTitle, names), body };
  }

  if (question.action === "message") {
    const texts = question.content.map(({ type, text }) =>
      type === "text" ? text : strings.attachment.replace("{type}", () => type),
    );
    const message = quote("message", strings.message, texts.join("\n"));
    const body = [say("intro", strings.messageIntro), message, say("note", strings.messageNote)];
    return { title: fill(strings.messageTitle, names), body };
  }

  const { name, title, description, annotations } = question.tool;
  const effect =
    annotations?.destructiveHint === true
      ? say("effect warning", strings.destructive)
      : say("effect", annotations?.readOnlyHint === true ? strings.readOnly : strings.writes);
  names.tool = name;
  const body = [
    say("intro", question.caller ? strings.modelIntro : strings.toolIntro),
    effect,
    ...(description ? [quote("description", strings.description, description, MOST_DESCRIPTION)] : []),
    sent(question.arguments),
    say("note", strings.toolNote),
    ...(question.appOnly ? [say("note", strings.widgetNote)] : []),
  ];
  return {
    title: fill(question.caller ? strings.modelTitle : strings.toolTitle, {
      ...names,
      tool: title || (typeof annotations?.title === "string" && annotations.title) || name,
    }),
    body,
  };
}

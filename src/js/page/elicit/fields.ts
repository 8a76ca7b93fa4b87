// One control for each field of a server's form. The browser checks what it can, and the core checks again.
import type { FieldSchema, FieldValue } from "../../shared/types/elicit.js";
import { element } from "../consent/content.js";
import { visible } from "../look/visible.js";
import type { FormStrings } from "./strings.js";

export interface Field {
  node: HTMLElement;
  /** Nothing, if it is left empty. It also tells the browser of a fault that it would not see. */
  read(): FieldValue | undefined;
}

interface Control {
  input: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
  read: Field["read"];
}

const MOST_WORDS = 1000;
/** The core reads no longer text. */
const MOST_CHARACTERS = 30_000;
const TYPES: Record<string, string> = {
  email: "email",
  uri: "url",
  date: "date",
  "date-time": "datetime-local",
};

const words = (text: unknown): string => (typeof text === "string" ? visible(text.slice(0, MOST_WORDS)) : "");
const numberOr = (given: unknown, otherwise: number): number =>
  typeof given === "number" ? given : otherwise;
const inputOf = (members: Record<string, string | boolean | undefined>): HTMLInputElement => {
  const input = element("input", "input") as HTMLInputElement;
  Object.assign(input, members);
  return input;
};

function choicesOf({ enum: listed, enumNames, oneOf, anyOf }: FieldSchema): [string, string][] | undefined {
  const titled = oneOf ?? anyOf;
  const pairs = Array.isArray(titled)
    ? titled.map((choice) => [choice?.const, choice?.title])
    : Array.isArray(listed) && listed.map((value, at) => [value, enumNames?.[at]]);
  if (!pairs) return undefined;
  return pairs.flatMap(([value, title]) =>
    typeof value === "string" ? [[value, words(title) || words(value)]] : [],
  );
}

function outside(
  count: number,
  [least, tooFew]: [number, string],
  [most, tooMany]: [number, string],
): string {
  if (count < least) return tooFew.replace("{count}", String(least));
  return count > most ? tooMany.replace("{count}", String(most)) : "";
}

function select(schema: FieldSchema, choices: [string, string][], strings: FormStrings): Control {
  const options = choices.map(
    ([value, title], at) => new Option(title, String(at), false, value === schema.default),
  );
  const input = element("select", "input", new Option(strings.choose, ""), ...options) as HTMLSelectElement;
  input.selectedIndex = choices.findIndex(([value]) => value === schema.default) + 1;
  return { input, read: () => choices[input.selectedIndex - 1]?.[0] };
}

function number({ type, minimum, maximum, default: given }: FieldSchema, strings: FormStrings): Control {
  const isWhole = type === "integer";
  const input = inputOf({ type: "number", step: isWhole ? "1" : "any" });
  // Steps count from the least value.
  if (typeof minimum === "number") input.min = String(isWhole ? Math.ceil(minimum) : minimum);
  if (typeof maximum === "number") input.max = String(maximum);
  // Such a default was rounded when it was parsed. If the field is left out, the server uses its own.
  const isRounded = (value: number): boolean => isWhole && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof given === "number" && !isRounded(given)) input.value = String(given);
  function read(): number | undefined {
    input.setCustomValidity(isRounded(input.valueAsNumber) ? strings.tooManyDigits : "");
    return input.value ? input.valueAsNumber : undefined;
  }
  return { input, read };
}

function asLocalTime(text: string): string {
  const time = new Date(text);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 19) ?? "";
}

function textBox(format: string, given: string): HTMLInputElement | HTMLTextAreaElement {
  const type = Object.hasOwn(TYPES, format) ? TYPES[format] : "text";
  // An input drops line breaks.
  if (type === "text" && /[\r\n]/.test(given)) {
    const area = element("textarea", "input") as HTMLTextAreaElement;
    return Object.assign(area, { dir: "auto", rows: 4, value: given });
  }
  const input = inputOf({ type, autocomplete: "off" });
  if (type === "text") input.dir = "auto";
  if (format === "date") input.max = "9999-12-31";
  if (format !== "date-time") return Object.assign(input, { value: given });
  const value = asLocalTime(given);
  return Object.assign(input, {
    max: "9999-12-31T23:59:59",
    step: /:00$|^$/.test(value) ? "60" : "1",
    value,
  });
}

function text(schema: FieldSchema, strings: FormStrings): Control {
  const { format = "", minLength, maxLength } = schema;
  const given = typeof schema.default === "string" ? schema.default : "";
  const input = textBox(format, given);
  const shownFirst = input.value;
  const isTime = format === "date-time";
  // The control rewrites line ends, offsets and fractions of a second. The core takes no time without seconds.
  const canKeepGiven = shownFirst !== "" && (!isTime || /T\d\d:\d\d:\d\d/.test(given));
  // Left out, a field would get its default back.
  const canBeEmpty = given !== "" && !Object.hasOwn(TYPES, format) && !minLength;
  function read(): string | undefined {
    const entered = (isTime && new Date(input.value).toJSON()) || input.value;
    const value = canKeepGiven && input.value === shownFirst ? given : entered;
    const least = value ? numberOr(minLength, 0) : 0;
    const most = Math.min(numberOr(maxLength, Infinity), MOST_CHARACTERS);
    input.setCustomValidity(outside([...value].length, [least, strings.tooShort], [most, strings.tooLong]));
    return value || canBeEmpty ? value : undefined;
  }
  return { input, read };
}

function several(
  schema: FieldSchema,
  isRequired: boolean,
  strings: FormStrings,
): [HTMLElement[], Field["read"]] {
  const choices = choicesOf(schema.items ?? {}) ?? [];
  const given = Array.isArray(schema.default) ? schema.default : [];
  const boxes = choices.map(([value]) => inputOf({ type: "checkbox", checked: given.includes(value) }));
  function read(): string[] | undefined {
    const chosen = choices.filter((_, at) => boxes[at]?.checked).map(([value]) => value);
    // Left out, a field would get its default back.
    const isGiven = isRequired || chosen.length > 0 || given.length > 0;
    const [least, most] = [isGiven ? numberOr(schema.minItems, 0) : 0, numberOr(schema.maxItems, Infinity)];
    boxes[0]?.setCustomValidity(outside(chosen.length, [least, strings.tooFew], [most, strings.tooMany]));
    return isGiven ? chosen : undefined;
  }
  return [choices.map(([, title], at) => element("label", "choice", boxes[at] as Node, title)), read];
}

function controlOf(schema: FieldSchema, strings: FormStrings): Control {
  if (schema.type === "number" || schema.type === "integer") return number(schema, strings);
  if (schema.type === "string") {
    const choices = choicesOf(schema);
    return choices ? select(schema, choices, strings) : text(schema, strings);
  }
  const input = inputOf({ placeholder: strings.unsupported });
  input.addEventListener("input", () => (input.value = ""));
  return { input, read: () => undefined };
}

/** `id` must differ for each field of a form. */
export function fieldOf(
  name: string,
  schema: FieldSchema,
  isRequired: boolean,
  id: string,
  strings: FormStrings,
): Field {
  const title = element("bdi", "", words(schema.title) || words(name));
  const mark = isRequired ? "" : element("span", "optional", ` ${strings.optional}`);
  const hint = Object.assign(element("p", "hint", words(schema.description)), { id: `${id}-hint` });
  hint.hidden = !hint.textContent;
  const describe = (control: HTMLElement): void => control.setAttribute("aria-describedby", hint.id);

  if (schema.type === "array") {
    const [choices, read] = several(schema, isRequired, strings);
    const node = element("fieldset", "field", element("legend", "label", title, mark), hint, ...choices);
    describe(node);
    return { node, read };
  }
  if (schema.type === "boolean") {
    const box = inputOf({ type: "checkbox", checked: schema.default === true });
    describe(box);
    return {
      node: element("div", "field", element("label", "choice", box, title), hint),
      read: () => box.checked,
    };
  }
  const { input, read } = controlOf(schema, strings);
  describe(Object.assign(input, { id, required: isRequired }));
  const label = Object.assign(element("label", "label", title, mark), { htmlFor: id });
  return { node: element("div", "field", label, hint, input), read };
}

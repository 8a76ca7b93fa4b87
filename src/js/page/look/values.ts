// A call's arguments as names and values, for a user who is asked to allow it. Nothing is left out, all of
// it goes in as text, and two values that differ never read the same.
import { MUTED } from "../glue/tokens.js";
import { visible } from "./visible.js";
import { inWords } from "./words.js";

/** React's `createElement`, or its like for a document. */
export type MakeElement<Made> = (
  tag: string,
  properties: { className?: string; dir?: string },
  ...children: (Made | string)[]
) => Made;

export interface ValueWords {
  yes: string;
  no: string;
}

/** What is deeper or longer is shown as JSON, since it would leave no room or take too many elements. */
const MOST_DEPTH = 4;
const MOST_ROWS = 200;

/** Each rule weighs as little as those of `sheet.ts`. A list within a list takes a row of its own. */
export const VALUE_STYLES = `
dl:where(.casement-values) { display: grid; grid-template-columns: fit-content(40%) minmax(0, 1fr); gap: 2px 12px; margin: 0; white-space: pre-wrap }
dt:where(.casement-values *) { color: ${MUTED}; font-weight: inherit }
dd:where(.casement-values *) { margin: 0 }
dd:where(.casement-values :has(> dl)) { grid-column: 1 / -1; padding-inline-start: 12px }
`;

/** A text that only looks like a character which was spelled out has its own backslash spelled out. */
const spelledOut = (text: string): string => visible(text.replaceAll("\\u{", "\\u{5c}u{"));

/** Quotation marks show where a text starts and ends, and that it is no number, list or answer. */
function asText(text: string, { yes, no }: ValueWords): string {
  const isUnclear = /^[\s“[{]|\s$/.test(text) || !isNaN(Number(text)) || [yes, no, "null"].includes(text);
  return spelledOut(isUnclear ? `“${text}”` : text);
}

/** A tool's own parameters are put in words, unless two would then read the same. */
function parametersInWords(names: string[]): string[] {
  const words = names.map((name) => (/^[a-z]\w*$/.test(name) ? inWords(name) : name));
  return new Set(words).size === names.length ? words : names;
}

/** It gives an empty text where there are no arguments. */
export function drawValues<Made>(input: unknown, words: ValueWords, make: MakeElement<Made>): Made | string {
  function draw(value: unknown, depth: number): Made | string {
    if (typeof value === "string") return asText(value, words);
    if (typeof value === "boolean") return value ? words.yes : words.no;
    const keys = Object.keys(value ?? {});
    if (keys.length === 0 || keys.length > MOST_ROWS || depth === MOST_DEPTH)
      return spelledOut(String(JSON.stringify(value)));

    // A name further in may be data, such as a file's, so it stays as it is.
    const names = depth === 0 ? parametersInWords(keys) : keys;
    const rows = Object.values(value as object).flatMap((member, at) => [
      make("dt", {}, Array.isArray(value) ? `${at + 1}.` : asText(names[at] as string, words)),
      make("dd", { dir: "auto" }, draw(member, depth + 1)),
    ]);
    return make("dl", { className: "casement-values" }, ...rows);
  }
  return JSON.stringify(input ?? {}) === "{}" ? "" : draw(input, 0);
}

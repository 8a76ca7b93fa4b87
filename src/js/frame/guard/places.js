// Where an error was thrown, in terms of the files that the widget's author wrote.
import { WRITTEN_SOURCE } from "../../shared/written-source.js";
import { findAll } from "./hooks.js";

/**
 * With no `file`, `line` is a line of the resource, or with `inScript` a line of one of its scripts.
 * @typedef {{ file?: string, line?: number, inScript?: boolean }} Place
 */

/** The first frame of a stack, in Chromium's form or in the others'. */
const FRAME = /^(?: +at (?:.*? \(|async )?|[^@\n]*@)(.*?):(\d+):(\d+)\)?$/m;

const scripts = () => /** @type {HTMLScriptElement[]} */ (findAll("script"));

/** @type {<Item>(items: Item[]) => Item | undefined} */
const only = (items) => (items.length === 1 ? items[0] : undefined);

/** @type {(url: string, line: number, column: number) => Place} */
function placeAt(url, line, column) {
  if (/^(https?|blob|data):/.test(url) && !url.startsWith(`${location.origin}/`))
    return { file: url.slice(0, 400), line };
  const source = Reflect.get(window, WRITTEN_SOURCE);
  if (typeof source !== "string" || !line) return { line };

  // In a document that a script wrote, Firefox counts one line too many.
  if (url.endsWith("> injectedScript")) return { line: line - 1 };
  // The others count from the start of each script, and do not say which script it is.
  const reaching = scripts().filter(
    ({ text }) => (text.split("\n", line)[line - 1]?.length ?? -2) + 1 >= column,
  );
  const script = reaching.find((each) => each === document.currentScript) ?? only(reaching);
  const [before, ...after] = script ? source.replace(/\r\n?/g, "\n").split(`>${script.text}</`) : [];
  return before && after.length === 1
    ? { line: before.split("\n").length + line - 1 }
    : { line, inScript: true };
}

/** @type {(event: ErrorEvent) => Place} */
export function placeOfError({ filename, lineno, colno, error }) {
  // The MCP SDK hands `onerror` an error of its own making, whose line is not the author's.
  if (/^Uncaught error in \w+ handler/.test(error?.message)) return placeOfRejection(error.cause);
  if (error || lineno) return placeAt(filename, lineno, colno);
  // The browser hides the error of a script from another origin that came without CORS. Firefox names it.
  const isHidden = (/** @type {HTMLScriptElement} */ { src, type, crossOrigin }) =>
    // WebKit can hide that of any script.
    navigator.vendor.startsWith("Apple") || (src && type !== "module" && crossOrigin === null);
  const running = /** @type {HTMLScriptElement | null} */ (document.currentScript);
  return {
    file: (filename || (running ?? only(scripts().filter(isHidden)))?.src)?.slice(0, 400) || undefined,
  };
}

/** A rejection has no line of its own. @type {(reason: any) => Place} */
export function placeOfRejection(reason) {
  const [, url, line, column] = FRAME.exec(String(reason?.stack).slice(0, 5000)) ?? [];
  return url === undefined ? {} : placeAt(url, Number(line), Number(column));
}

/** What an inline module failed to load, if it imports just one address. @type {(code: string) => string | undefined} */
export const onlyImportOf = (code) =>
  only([...code.matchAll(/\b(?:from|import)\s*["'](https?:[^"'\s]+)/g)])?.[1];

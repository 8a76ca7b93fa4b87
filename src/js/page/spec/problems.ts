import { CasementError } from "../../shared/error.js";
import type { JsonObject } from "../../shared/types/mcp.js";
import type { Validator } from "./types.js";

/** Each hint can go to the model as it is. */
const HINTS = {
  "spec-patch-invalid":
    "Write one JSON Patch operation a line, with a path under /root, /elements or /state.",
  "spec-path-refused": "Use a path and keys without __proto__ or constructor/prototype.",
  "spec-element-missing": "Set /root, and add an element for every key that is named as a child.",
  "spec-element-invalid": "Give the element a type, an object of props and a list of child keys.",
  "spec-component-unknown": "Use only the components of the catalog.",
  "spec-component-failed": "The host's component threw. Try other props, or another component.",
  "spec-props-invalid": "Give the props that the catalog lists for this component.",
  "spec-cycle": "Remove the element from the children of its own descendant.",
  "spec-action-unknown":
    "Use only setState, pushState, removeState and the catalog's actions. The host must handle each.",
  "spec-params-invalid": "Give the params that the catalog lists for this action.",
  "spec-action-failed": "The host's handler threw. Add onError to the binding to show that.",
  "spec-pattern-refused": "Use a short, simple regular expression, with no backreference.",
  "spec-template-invalid": "Close each ${ with }.",
  "spec-limit": "Make the spec smaller, or have the host raise the limit.",
};

export type Code = keyof typeof HINTS;

/** Takes a problem, or whatever else was thrown along with the problem that stands for it. */
export type Report = (thrown: unknown, otherwise?: CasementError) => void;

export const problem = (code: Code, message: string): CasementError =>
  new CasementError(code, message, HINTS[code]);

export const pastLimit = (name: string): CasementError =>
  problem("spec-limit", `The spec is past limits.${name}, so part of it is left out.`);

export const quote = (name: unknown): string =>
  typeof name === "string" ? JSON.stringify(name.slice(0, 80)) : "(no name)";

/** A member that the host put there, never one such as `constructor`. */
export const own = <Value>(table: Record<string, Value> | undefined, name: unknown): Value | undefined =>
  table && typeof name === "string" && Object.hasOwn(table, name) ? table[name] : undefined;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function validate(
  validator: Validator | undefined,
  value: JsonObject,
  code: Code,
  of: string,
): JsonObject {
  const outcome = validator?.safeParse(value) ?? { success: true, data: value };
  if (outcome.success) return outcome.data;
  const issues = outcome.error.issues.slice(0, 5).map(({ path, message }) => `${path.join(".")}: ${message}`);
  throw problem(code, `${of} are not valid. ${issues.join("; ").slice(0, 500)}`);
}

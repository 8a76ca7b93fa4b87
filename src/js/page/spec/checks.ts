// A field's `checks`. json-render runs them, but for the two that would let a spec freeze the page.
import { runValidation, type ValidationCheck, type ValidationFunction } from "@json-render/core";
import type { JsonObject } from "../../shared/types/mcp.js";
import { matchesPattern } from "./pattern.js";
import { problem, quote, type Report } from "./problems.js";

const LONGEST_PATTERN = 1000;
const STEPS_PER_CHECK = 500_000;
/** For all the specs on the page together, since one can have thousands of checks. */
const STEPS_PER_TASK = 3_000_000;
/** json-render's rule, written so that it takes one pass. Its own takes the square of the length. */
const EMAIL = /^[^\s@]+@(?=[^\s@]+$)[^\s@][^.]*\../;

let stepsInTask = 0;

function matchesInTime(pattern: string, text: string): boolean {
  let steps = 0;
  const spend = (more: number): void => {
    if (steps + more > STEPS_PER_CHECK || stepsInTask + more > STEPS_PER_TASK) throw new RangeError();
    if (stepsInTask === 0) setTimeout(() => (stepsInTask = 0));
    steps += more;
    stepsInTask += more;
  };
  if (pattern.length > LONGEST_PATTERN) throw new RangeError();
  spend(pattern.length + 1);
  return matchesPattern(pattern, text, spend);
}

function boundedChecks(report: Report): Record<string, ValidationFunction> {
  return {
    "bounded email": (value) => typeof value === "string" && EMAIL.test(value.trim()),
    "bounded pattern"(value, { pattern } = {}) {
      if (typeof value !== "string" || typeof pattern !== "string") return false;
      try {
        return matchesInTime(pattern, value);
      } catch (error) {
        const why =
          error instanceof SyntaxError ? "is malformed or has a backreference" : "takes too much work";
        report(problem("spec-pattern-refused", `The pattern ${quote(pattern)} ${why}, so its check fails.`));
        return false;
      }
    },
  };
}

/** The messages of the checks that `value` fails. */
export function failedChecks(
  checks: ValidationCheck[],
  value: unknown,
  stateModel: JsonObject,
  report: Report,
): string[] {
  // A custom function cannot take a built-in one's name. json-render would read ["pattern"] as that name too.
  const renamed = checks.map((check) =>
    ["email", "pattern"].includes(String(check.type)) ? { ...check, type: `bounded ${check.type}` } : check,
  );
  const context = { value, stateModel, customFunctions: boundedChecks(report) };
  return runValidation({ checks: renamed }, context).errors.map(String);
}

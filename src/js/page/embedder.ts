// Dealings with the host application that the generative and spec entries share.
import { CasementError } from "../shared/error.js";

/** The error for an option or argument of the generative or spec entry that has the wrong shape. */
export const misuse = (what: string, expected: string): CasementError =>
  new CasementError("invalid-option", `${what} must be ${expected}.`, "See docs/generative.md.");

/** A host's listener that throws must not leave our own work half done. */
export function tell(listener: () => unknown): void {
  try {
    listener();
  } catch (error) {
    reportError(error);
  }
}

/** The one class of error that Casement throws. `docs/errors.md` lists the codes. */
export class CasementError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   * @param {string} hint What to change for a different outcome.
   * @param {ErrorOptions} [options]
   */
  constructor(code, message, hint, options) {
    super(message, options);
    this.name = "CasementError";
    this.code = code;
    this.hint = hint;
  }
}

/** @type {(code: string, message: string, hint: string, cause: unknown) => CasementError} */
export const makeError = (code, message, hint, cause) => {
  const error = new CasementError(code, message, hint);
  // An accessor, so that printing the error does not print what a transport error may quote.
  if (cause !== undefined) Object.defineProperty(error, "cause", { get: () => cause });
  return error;
};

/** @type {(value: unknown) => boolean} */
export function isOurError(value) {
  try {
    return value instanceof CasementError;
  } catch {
    // A revoked proxy has no prototype to compare.
    return false;
  }
}

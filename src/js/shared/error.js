const BRAND = Symbol.for("casement.error");

/** The one class of error that Casement throws. `docs/errors.md` lists the codes. */
export class CasementError extends Error {
  /**
   * A server's bundler may give each route its own copy of this class.
   * @param {unknown} value
   * @returns {boolean}
   */
  static [Symbol.hasInstance](value) {
    return value instanceof Error && BRAND in value;
  }

  get [BRAND]() {
    return true;
  }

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

  /** The server's own words, if it answered with an error. @returns {string | undefined} */
  get serverMessage() {
    return undefined;
  }
}

/**
 * Adds members as accessors, so that printing the object does not print what they may quote.
 * @type {<Target extends object>(target: Target, hidden: object) => Target}
 */
export function withHidden(target, hidden) {
  for (const [name, value] of Object.entries(hidden))
    Object.defineProperty(target, name, { get: () => value });
  return target;
}

/** @type {(problem: { code: string, message: string, hint: string }, hidden: object) => CasementError} */
export const errorOf = ({ code, message, hint, ...rest }, hidden) =>
  withHidden(Object.assign(new CasementError(code, message, hint), rest), hidden);

/** @type {(code: string, message: string, hint: string, cause: unknown) => CasementError} */
export const makeError = (code, message, hint, cause) =>
  errorOf({ code, message, hint }, cause === undefined ? {} : { cause });

/** @type {(value: unknown) => boolean} */
export function isOurError(value) {
  try {
    return value instanceof CasementError;
  } catch {
    // A revoked proxy has no prototype to compare.
    return false;
  }
}

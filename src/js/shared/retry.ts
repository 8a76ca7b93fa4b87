// When to try again. A widget's session follows the same schedule, and a test in the crate holds them equal.

export const FIRST_RETRY_MS = 2000;
/** The default of `limits.retries`. As many more are made when the network comes back. */
export const RETRIES = 5;

/** The wait doubles with each try, up to 32 times the first. */
export const retryWait = (tries: number, firstMs = FIRST_RETRY_MS): number =>
  firstMs * 2 ** Math.min(tries, 5);

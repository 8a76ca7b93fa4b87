// Calls into the embedder's code, and promises that cannot hang.

/** @type {(target: unknown, method: Function, args: unknown[]) => unknown} */
export const invoke = (target, method, args) => Reflect.apply(method, target, args);

/**
 * Resolves to `[outcome, value]`: 0 fulfilled, 1 rejected, 2 aborted, 3 timed out.
 * @type {(value: unknown, signals: (AbortSignal | undefined)[], ms: number | undefined) => Promise<unknown[]>}
 */
export const race = (value, signals, ms) =>
  new Promise((resolve) => {
    /** @type {(outcome: number) => (result?: unknown) => void} */
    const end = (outcome) => (result) => {
      clearTimeout(timer);
      for (const signal of signals) signal?.removeEventListener("abort", abort);
      resolve([outcome, result]);
    };
    const abort = end(2);
    const timer = ms === undefined ? undefined : setTimeout(end(3), ms);
    Promise.resolve(value).then(end(0), end(1));
    for (const signal of signals) signal?.addEventListener("abort", abort);
    if (signals.some((signal) => signal?.aborted)) abort();
  });

/** @type {(value: unknown) => boolean} */
export const isSignal = (value) => Object.prototype.toString.call(value) === "[object AbortSignal]";

/** @type {(promise: unknown) => void} */
export const ignoreRejection = (promise) => void Promise.resolve(promise).catch(() => {});

/** @returns {{ promise: Promise<unknown>, resolve: Function, reject: Function }} */
export function deferred() {
  const settlers = /** @type {any} */ ({});
  settlers.promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
  ignoreRejection(settlers.promise);
  return settlers;
}

/**
 * A function that others may keep and call after the Rust closure behind it is freed.
 * @type {(target: ((value: unknown) => void) | undefined) => Function}
 */
export const revocable = (target) =>
  Object.assign((/** @type {unknown} */ value) => target?.(value), { revoke: () => (target = undefined) });

/**
 * A JSON copy of both objects in one, without the members that `changes` sets to null.
 * @type {(base: object, changes: object) => unknown}
 */
export const overlay = (base, changes) =>
  Object.fromEntries(
    Object.entries(JSON.parse(JSON.stringify({ ...base, ...changes }))).filter(([, v]) => v !== null),
  );

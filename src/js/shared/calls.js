// Promises that cannot hang, and functions that cannot outlive Rust.
import { safely } from "./json.js";

/**
 * Gives `listener` either `[true, value]` or `[false, thrown]`. Returns the way to stop.
 * @type {(value: unknown, listener: ((outcome: unknown[]) => void) | undefined) => () => void}
 */
export function whenSettled(value, listener) {
  promiseOf(value).then(
    (result) => listener?.([true, result]),
    (thrown) => listener?.([false, thrown]),
  );
  return () => (listener = undefined);
}

/**
 * Calls `listener` once one of the signals has aborted. Returns the way to stop.
 * @type {(signals: AbortSignal[], listener: () => void) => () => void}
 */
export function whenAborted(signals, listener) {
  try {
    for (const signal of signals) wait(signal, listener);
    if (signals.some(isAborted)) listener();
  } catch {
    // An exception must not cross the wasm, so what only looks like a signal counts as aborted.
    listener();
  }
  return () => signals.forEach((signal) => stopWaiting(signal, listener));
}

/** @type {WeakMap<AbortSignal, Set<() => void>>} */
const waiters = new WeakMap();

/** @type {(event: Event) => void} */
const abortWaiters = ({ target }) =>
  waiters.get(/** @type {AbortSignal} */ (target))?.forEach((abort) => abort());

/**
 * Adding a listener searches those that are there, so thousands of mounts share one.
 * @type {(signal: AbortSignal, abort: () => void) => void}
 */
function wait(signal, abort) {
  waiters.set(signal, (waiters.get(signal) ?? new Set()).add(abort));
  signal.addEventListener("abort", abortWaiters);
}

/** @type {typeof wait} */
function stopWaiting(signal, abort) {
  const others = waiters.get(signal);
  if (others?.delete(abort) && !others.size) signal.removeEventListener("abort", abortWaiters);
}

/** @type {(value: unknown) => Promise<unknown>} */
const promiseOf = async (value) => await value;

/** @type {(value: unknown) => boolean} */
export const isSignal = (value) =>
  safely(() => Object.prototype.toString.call(value)) === "[object AbortSignal]";

/** @type {(signal: AbortSignal) => boolean} */
export const isAborted = (signal) => isSignal(signal) && signal.aborted;

/** @type {(promise: unknown) => void} */
export const ignoreRejection = (promise) => void (promise && promiseOf(promise).catch(() => {}));

/** @returns {unknown[]} The promise, its `resolve` and its `reject`. */
export function deferred() {
  /** @type {unknown[]} */
  const settlers = [];
  const promise = new Promise((resolve, reject) => settlers.push(resolve, reject));
  promise.catch(() => {});
  return [promise, ...settlers];
}

/**
 * A function that others may keep and call after the Rust closure behind it is freed, and the way
 * to say that it is.
 * @type {(target: ((value: unknown) => unknown) | undefined) => Function[]}
 */
export const revocable = (target) => [
  (/** @type {unknown} */ value) => target?.(value),
  () => (target = undefined),
];

export const now = () => performance.now();

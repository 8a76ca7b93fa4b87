/** A tab sees another's `localStorage` a moment late, so the lock outlasts the write by this much. */
const SETTLING_MS = 100;

/**
 * Waits for a lock that all tabs of this origin share, and gives the way to release it.
 * @type {(name: string, signal: AbortSignal) => Promise<() => void>}
 */
export const lock = (name, signal) =>
  new Promise((resolve, reject) => {
    const hold = () =>
      new Promise((release) => {
        signal.addEventListener("abort", release);
        resolve(() => void setTimeout(release, SETTLING_MS));
      });
    navigator.locks.request(name, { signal }, hold).catch(reject);
  });

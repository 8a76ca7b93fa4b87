import { CasementError, makeError } from "../../shared/error.js";
import { pause } from "../../shared/pause.js";
import { processWide } from "../../shared/process-wide.js";
import { memoryStore } from "./memory.js";
import type { Store } from "./types.js";

const ANSWER_MS = 10_000;

/** A driver's error can quote the database's address and password, so it goes only in the cause. */
export const storeFailed = (cause: unknown): CasementError =>
  makeError(
    "store-failed",
    "The call was not sent, since the store that records calls does not answer.",
    "Check the database behind the option store. This error's cause is the driver's.",
    cause,
  );

async function inTime<Value>(ask: () => Promise<Value>): Promise<Value> {
  const done = new AbortController();
  const late = pause(ANSWER_MS, done.signal).then(() => Promise.reject(new Error("It took too long.")));
  late.catch(() => {});
  try {
    return await Promise.race([ask(), late]);
  } catch (cause) {
    throw storeFailed(cause);
  } finally {
    done.abort("done");
  }
}

/** The option `store`, or the process's own. It fails only with `store-failed`, and never hangs. */
export function guardedStore(given: Store | undefined): Store {
  if (given === undefined) return processWide("store", memoryStore);
  if (typeof given?.get !== "function" || typeof given.compareAndSet !== "function") {
    const hint = "Give what sqlStore or memoryStore gives.";
    throw new CasementError("invalid-option", "store must have get and compareAndSet.", hint);
  }
  return {
    get: async (key) => (await inTime(() => given.get(key))) ?? undefined,
    compareAndSet: (...write) => inTime(() => given.compareAndSet(...write)),
  };
}

import { CasementError } from "../../shared/error.js";

/** Each of these costs far more work than its few bytes. */
const MOST_ITEMS = 100_000;
/** The SDK runs each of these at once, and searches the conversation for it. */
const MOST_APPROVED_CALLS = 128;

const tooMany = (what: string): CasementError =>
  new CasementError("limit-exceeded", `The request holds more than ${what}.`, "Start a new conversation.");

/** What one request may make the server do, beyond reading its bytes. Going past it refuses the request. */
export class RequestBudget {
  #items = MOST_ITEMS;
  #approvedCalls = MOST_APPROVED_CALLS;

  /** Counts the items of a list before anything is done with them. What is no list has none. */
  itemsOf(list: unknown): unknown[] {
    if (!Array.isArray(list)) return [];
    this.#items -= list.length;
    if (this.#items < 0) throw tooMany("100,000 messages, parts and blocks");
    return list;
  }

  countApprovedCall(): void {
    if (--this.#approvedCalls < 0) throw tooMany("128 approved calls that are yet to run");
  }
}

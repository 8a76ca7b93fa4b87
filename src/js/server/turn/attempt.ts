// One request's try at the reply to a user's message.
//
// A reply that is stopped or loses its connection can start a call of which the page never hears, and
// the model would make that call again. So the store lists the calls that were started for each message.
// The page's next request names the messages whose replies were cut off. That ends the earlier attempts,
// which a proxy may have kept from hearing of Stop, and the model is told what they had started.
// Cost: one more write before each call that may change something. And on a second device whose clock
// is behind, a retry runs no call until that clock has caught up.
import { CasementError } from "../../shared/error.js";
import { MOST_CUT_OFF } from "../../shared/tool-part.js";
import { insideOf } from "../inside.js";
import type { Ledger } from "../ledger.js";
import { change, type Seen, UNWRITTEN } from "../store/change.js";
import { storeFailed } from "../store/guarded.js";
import type { ServerHost } from "../types.js";

const VERSION = 1;
const KEPT_MS = 24 * 3_600_000;
const MOST_CALLS = 32;

/** `id` names the call's record, and `name` is the tool's as the model knows it. */
export interface StartedCall {
  id: string;
  name: string;
}

export interface EarlierCall extends StartedCall {
  isForThisMessage: boolean;
}

interface List {
  version: number;
  /** Attempts that the page sent before this time are over. */
  endedBefore: number;
  calls: StartedCall[];
}

function listOf({ text }: Seen): List {
  const list: List = text === undefined ? { version: VERSION, endedBefore: 0, calls: [] } : JSON.parse(text);
  if (list.version !== VERSION) throw storeFailed(new Error("It holds a later version's list of calls."));
  return list;
}

const notRun = (message: string): CasementError =>
  new CasementError("aborted", message, "Have the model make the call anew.");

const isId = (value: unknown): value is string => typeof value === "string" && value.length <= 256;

export class Attempt {
  #chat: unknown;
  #message: string;
  /** By the page's clock, which orders its requests as no instance's can. */
  #sentAt: number;
  #cutOff: string[];
  /** The calls of one step start together, and would each undo the others' writes. */
  #lastWrite: Promise<unknown> = Promise.resolve();
  #seen = new Map<string, Seen>();
  #warnings = new Map<string, string[]>();

  private constructor(chat: unknown, message: string, sentAt: number, cutOff: string[]) {
    this.#chat = chat;
    this.#message = message;
    this.#sentAt = sentAt;
    this.#cutOff = cutOff;
  }

  /** From what a wired chat sends. Nothing, for any other page. */
  static read(given: unknown): Attempt | undefined {
    const { chat, message, sentAt, cutOff } = Object(given);
    if (!isId(message) || !Number.isSafeInteger(sentAt)) return undefined;
    const named = Array.isArray(cutOff) ? cutOff.slice(-MOST_CUT_OFF).filter(isId) : [];
    return new Attempt(isId(chat) ? chat : null, message, sentAt, [...new Set(named)]);
  }

  /** Has the model's next call of that tool fail with this remark, in place of running. */
  warnBefore(name: string, remark: string): void {
    this.#warnings.set(name, [...(this.#warnings.get(name) ?? []), remark]);
  }

  /** Rejects if the call must not leave, as when a later request has ended this attempt. */
  async enter(ledger: Ledger, call: StartedCall, isApproved = false): Promise<void> {
    const warnings = isApproved ? undefined : this.#warnings.get(call.name);
    if (warnings) {
      this.#warnings.delete(call.name);
      throw notRun(`This call did not run. ${warnings.join(" ")}`);
    }
    const add = (list: List): List => {
      if (this.#sentAt < list.endedBefore) throw notRun("The call did not run, since its reply was stopped.");
      const others = list.calls.filter(({ id }) => id !== call.id);
      return { ...list, calls: [...others, call].slice(-MOST_CALLS) };
    };
    const write = this.#lastWrite.then(() => this.#change(ledger, this.#message, add));
    this.#lastWrite = write.catch(() => {});
    await write;
  }

  /** Ends the attempts that were cut off, and gives the calls that they had started. */
  async endEarlier(hosts: Iterable<ServerHost>): Promise<EarlierCall[]> {
    const end = (list: List): List => ({ ...list, endedBefore: Math.max(list.endedBefore, this.#sentAt) });
    const lists = [...hosts].flatMap((host) =>
      this.#cutOff.map(async (message) => {
        try {
          const { calls } = await this.#change(insideOf(host).ledger, message, end);
          return calls.map((call) => ({ ...call, isForThisMessage: message === this.#message }));
        } catch (error) {
          // While the store is down no call runs, and the page names the message again next time.
          host.report(error instanceof CasementError ? error : storeFailed(error));
          return [];
        }
      }),
    );
    return (await Promise.all(lists)).flat();
  }

  async #change(ledger: Ledger, message: string, next: (list: List) => List): Promise<List> {
    const key = await ledger.keyFor("reply", [this.#chat, message]);
    const write = (seen: Seen) => ({
      text: JSON.stringify(next(listOf(seen))),
      expiresAt: Date.now() + KEPT_MS,
    });
    const { after } = await change(ledger.store, key, write, this.#seen.get(key) ?? UNWRITTEN);
    this.#seen.set(key, after);
    return listOf(after);
  }
}

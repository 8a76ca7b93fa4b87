// One request's part in a call's record. The core says when to take each step, and sends the call only
// after `claim`.
//
// A round of questions goes to the page as a seal: `2.<call's id>.<encrypted round>`. Its key is in the
// record, so it opens only while the call is asking that round, on any instance that shares the store.
import { decrypt, encrypt } from "../shared/cipher.js";
import { CasementError, errorOf } from "../shared/error.js";
import { checkStillAsked, withdrawParked } from "../shared/parked.js";
import { type Event, type Ledger, questionKeyOf, recordedCall } from "./ledger.js";
import { type Seen, UNWRITTEN } from "./store/change.js";
import { isTaskId } from "./tasks/client.js";

type Step = "isApproved" | "open" | "claim" | "seal" | "stop";
type CoreCall = { name: string; arguments?: unknown; byModel: boolean; isReadOnly?: boolean };
type Round = { taskId?: unknown; withdraw?: { parkAs(id: string): void } };

export interface CallNames {
  /** Default: a new one. */
  id?: string;
  /** The user has approved the call of that id. */
  isApproved?: boolean;
  seen?: Seen;
}

const SEAL = /^2\.([0-9a-f]{24})\./;

export const newCallId = (): string => crypto.randomUUID().replaceAll("-", "").slice(-24);

export const callIdOf = (seal: unknown): string | undefined =>
  typeof seal === "string" ? SEAL.exec(seal)?.[1] : undefined;

/** Stops a call that waits, and tells its server if that waits too or has it as a task. It resolves either way. */
export async function stopCall(ledger: Ledger, id: string | undefined): Promise<void> {
  if (!id) return;
  try {
    await ledger.apply(id, "stop");
    withdrawParked(id);
  } catch {
    // It is over already, or is not this user's. If the store is down, it cannot run either.
  }
}

export class CallRecord {
  /** Why a step was refused. The core knows only that it was. */
  failure?: CasementError;
  #ledger: Ledger;
  #id: string;
  #isNamed: boolean;
  #isApproved: boolean;
  #seen?: Seen;
  #answering?: string;
  #isRunning = false;

  constructor(ledger: Ledger, { id, isApproved = false, seen }: CallNames = {}) {
    this.#ledger = ledger;
    this.#id = id ?? newCallId();
    this.#isNamed = id !== undefined;
    this.#isApproved = isApproved;
    this.#seen = seen ?? (isApproved ? undefined : UNWRITTEN);
  }

  step = async (step: Step, value: unknown, call: CoreCall): Promise<unknown> => {
    try {
      if (step === "isApproved") return this.#isApproved;
      if (step === "open") return await this.#open(value, call);
      if (step === "seal") return await this.#seal(value as Round, call);
      return await (step === "claim" ? this.#claim(call) : this.#apply("stop"));
    } catch (error) {
      if (error instanceof CasementError) this.failure = error;
      throw error;
    }
  };

  /** The call has been cleared to leave for its server. */
  get isRunning(): boolean {
    return this.#isRunning;
  }

  /** A failure here changes nothing: the record then says that the call may have run. */
  async finish(event: "succeed" | "fail" | "stop"): Promise<void> {
    if (this.#isRunning) await this.#apply(event).catch(() => {});
  }

  async #apply(event: Event): Promise<void> {
    this.#seen = await this.#ledger.apply(this.#id, event, this.#seen);
  }

  async #claim({ name, arguments: input, byModel, isReadOnly }: CoreCall): Promise<void> {
    const key = this.#answering;
    // A widget may poll a tool that only reads, and a second run of that does no harm.
    if (!byModel && !key && (isReadOnly || !this.#isNamed)) return;
    const call = await recordedCall(name, input, byModel);
    if (key) await this.#apply({ answer: { call, key } });
    else await this.#apply(this.#isApproved ? { approve: call } : { start: call });
    this.#isRunning = true;
  }

  async #seal({ withdraw, ...round }: Round, { name, arguments: input, byModel }: CoreCall): Promise<string> {
    const key = crypto.randomUUID();
    const call = await recordedCall(name, input, byModel);
    const { taskId } = round;
    await this.#apply(isTaskId(taskId) ? { defer: { call, key, id: taskId } } : { ask: { call, key } });
    this.#isRunning = false;
    withdraw?.parkAs?.(this.#id);
    const { iv, data } = await encrypt(round, key);
    return `2.${this.#id}.${iv}.${data}`;
  }

  async #open(seal: unknown, { name, arguments: input, byModel }: CoreCall): Promise<unknown> {
    const id = callIdOf(seal);
    const seen = id ? await this.#ledger.read(id) : UNWRITTEN;
    const [call, key] = [await recordedCall(name, input, byModel), questionKeyOf(seen) ?? ""];
    const [, , iv = "", data = ""] = String(seal).split(".");
    const round = await decrypt({ iv, data }, key).catch(() => undefined);
    const { refusal } = this.#ledger.next(seen, { answer: { call, key: round ? key : "" } });
    if (refusal) throw errorOf(refusal, {});
    checkStillAsked(Object(round).requestState);
    this.#id = id ?? this.#id;
    this.#seen = seen;
    this.#answering = key;
    return round;
  }
}

// Before protocol 2026-07-28 a server asks in the middle of a call, and does not say which. Here such a
// call ends in the later form instead, and is parked until it is sent again with the answer. So the core
// judges one form only.
//
// Threat: on a connection that users share, one user gets another's question. So a question goes on only
// if every call that could have asked it is one user's. Cost: any other question fails its tool.
import { newParkedState, parked } from "./parked.js";
import type { JsonObject, RequestOptions, ToolResult } from "./types/mcp.js";

/** How long a parked call waits for a page, and how long one that is withdrawn gets to end by itself. */
const PARKED_MS = 600_000;
const WITHDRAWN_MS = 1000;
/** For this long after a cancel, a question is not said to be any one call's. */
const CANCELLED_MS = 30_000;
/** How long a question waits for the user's other calls to end, and so show whose it is. */
const NARROWING_MS = 2000;
/** Requests that a server may ask about. */
const ASKING = /^(tools\/call|prompts\/get|resources\/read)$/;

type Request = { method: string; params?: JsonObject };
type Signalled = { signal?: AbortSignal };

/** What is used of the official clients. */
export interface AskedClient {
  request(request: Request, ...rest: unknown[]): Promise<unknown>;
  fallbackRequestHandler?(request: Request, context: Signalled & { mcpReq?: Signalled }): Promise<unknown>;
}

/** Whose calls a host makes. */
export interface Caller {
  isInPage: boolean;
  /** Missing where the host may serve anyone. A page has one user. */
  user?: string;
  /** A question came that could be several users'. */
  onUncertain?(client: unknown): void;
}

/** A request that the server may be working on. */
interface Call {
  /** Missing for a request that the product made by itself. */
  caller?: Caller;
  /** A turn waits for all its calls, so its question is put only once each has ended or has asked. */
  holdsTurn?: boolean;
  isParked?: boolean;
  /** Set while a host waits for it. */
  carry?(question: Question, isUncertain: boolean): void;
}

interface Question {
  params: unknown;
  /** The calls that were open when it came. */
  askers: Call[];
  hasWaited: boolean;
  /** Aborts when the server stops waiting for the answer. */
  signal?: AbortSignal;
  answer(response: unknown): void;
}

function later(run: () => void, ms: number): ReturnType<typeof setTimeout> {
  const timer = setTimeout(run, ms);
  timer.unref?.();
  return timer;
}

export const inputRequired = (questions: unknown[], requestState: string): ToolResult => ({
  resultType: "input_required",
  inputRequests: { ...questions.map((params) => ({ method: "elicitation/create", params })) },
  requestState,
});

/** One client's open calls and questions, whichever hosts share it. */
class OpenCalls {
  #client: AskedClient;
  #isInPage: boolean;
  #calls = new Set<Call>();
  #questions = new Set<Question>();
  #ownSignals = new WeakSet<object>();
  /** A server may ask about a call long after it was cancelled. These are the users of such calls. */
  #cancelledBy = new Set<string | undefined>();
  #cancelledAt = 0;

  constructor(client: AskedClient, isInPage: boolean) {
    this.#client = client;
    this.#isInPage = isInPage;
    const { request, fallbackRequestHandler: other } = client;
    // The product's own requests on this client can be asked about too.
    client.request = (sent, ...rest) => {
      const outcome = request.call(client, sent, ...rest);
      const signal = rest.map((given) => (given as Signalled | undefined)?.signal).find(Boolean);
      const isOwn = (signal && this.#ownSignals.has(signal)) || String(sent.params?.uri).startsWith("ui:");
      if (ASKING.test(sent.method) && !isOwn) this.#track({}, outcome, signal);
      return outcome;
    };
    client.fallbackRequestHandler = async (asked, context) => {
      if (asked.method === "elicitation/create") return this.#take(asked.params, context.mcpReq ?? context);
      if (other) return other(asked, context);
      throw Object.assign(new Error("Method not found"), { code: -32601 });
    };
  }

  #track(call: Call, outcome: Promise<unknown>, signal?: AbortSignal): void {
    const leave = (): void => {
      this.#calls.delete(call);
      this.#deliver();
    };
    this.#calls.add(call);
    outcome.then(leave, () => {
      if (signal?.aborted) {
        this.#cancelledBy.add(call.caller?.user);
        this.#cancelledAt = Date.now();
      }
      leave();
    });
  }

  #isOneUsers(askers: Call[]): boolean {
    const users = [...askers.map(({ caller }) => caller?.user), ...this.#cancelledBy];
    return (
      this.#isInPage || users.length === 1 || users.every((user) => user !== undefined && user === users[0])
    );
  }

  async #take(params: unknown, { signal }: Signalled): Promise<unknown> {
    const askers = [...this.#calls];
    if (askers.length > 0 && !this.#isOneUsers(askers)) {
      askers.find(({ caller }) => caller)?.caller?.onUncertain?.(this.#client);
      throw new Error("The user was not asked, since the question does not say whose call it is about.");
    }
    return new Promise((answer) => {
      const question: Question = { params, askers, hasWaited: false, signal, answer };
      this.#questions.add(question);
      signal?.addEventListener("abort", () => this.#questions.delete(question));
      later(() => {
        question.hasWaited = true;
        this.#deliver();
      }, NARROWING_MS);
      this.#deliver();
    });
  }

  #deliver(): void {
    for (const question of this.#questions) {
      const open = question.askers.filter((call) => this.#calls.has(call));
      const waiting = open.filter((call) => call.carry);
      const ofTurns = waiting.filter((call) => call.holdsTurn);
      const carrier = ofTurns[0] ?? waiting[0];
      // With no host waiting, only a call that is parked can still take it.
      if (!carrier && open.some((call) => call.isParked)) continue;
      const mayNarrow =
        !question.hasWaited &&
        this.#questions.size < waiting.length + open.filter(({ caller }) => !caller).length;
      if (carrier && (mayNarrow || this.#questions.size < ofTurns.length)) continue;
      this.#questions.delete(question);
      if (carrier)
        carrier.carry?.(question, open.length > 1 || Date.now() - this.#cancelledAt < CANCELLED_MS);
      else question.answer(Promise.reject(new Error("The user was not asked, since no call waits for it.")));
    }
  }

  call(
    caller: Caller,
    send: (options: RequestOptions) => Promise<ToolResult>,
    first: RequestOptions,
  ): Promise<ToolResult> {
    const call: Call = { caller, holdsTurn: !caller.isInPage && first.caller === "model" };
    const stop = new AbortController();
    let { onprogress } = first;
    this.#ownSignals.add(stop.signal);
    const outcome = send({
      ...first,
      signal: stop.signal,
      onprogress: onprogress && ((step) => onprogress?.(step)),
    });
    this.#track(call, outcome, stop.signal);

    const wait = ({ signal, ...options }: RequestOptions): Promise<ToolResult> => {
      const abort = (): void => stop.abort(signal?.reason);
      onprogress = options.onprogress;
      signal?.addEventListener("abort", abort);
      const waiting = new Promise<ToolResult>((resolve, reject) => {
        outcome.then(resolve, reject);
        call.isParked = false;
        call.carry = (question, isUncertain) => {
          call.carry = undefined;
          call.isParked = true;
          resolve({ ...park(question), isUncertain });
        };
        this.#deliver();
      });
      return waiting.finally(() => signal?.removeEventListener("abort", abort));
    };

    const park = ({ params, signal, answer }: Question): ToolResult => {
      const state = newParkedState();
      function end(response: unknown): void {
        clearTimeout(timer);
        parked.delete(state);
        answer(response);
      }
      function withdraw(): void {
        if (!parked.has(state)) return;
        end({ action: "cancel" });
        later(() => stop.abort(), WITHDRAWN_MS);
      }
      function resume(response: unknown, options: RequestOptions): Promise<ToolResult> {
        end(response);
        return wait(options);
      }
      const timer = this.#isInPage ? undefined : later(withdraw, PARKED_MS);
      parked.set(state, { resume, withdraw, signal });
      // Nothing can take the answer once the connection is gone, and this would keep its host alive.
      outcome.catch(() => end({ action: "cancel" }));
      const parkAs = (callId: string): unknown => parked.set(state, { resume, withdraw, signal, callId });
      const whenGivenUp = (): Promise<unknown> =>
        new Promise((resolve) => {
          if (signal?.aborted) resolve(undefined);
          signal?.addEventListener("abort", resolve);
        });
      return {
        ...inputRequired([params], state),
        withdraw: Object.assign(withdraw, { parkAs }),
        whenGivenUp,
      };
    };
    return wait(first);
  }
}

const openCalls = new WeakMap<AskedClient, OpenCalls>();

export function openCallsOf(client: AskedClient, isInPage: boolean): OpenCalls {
  const known = openCalls.get(client) ?? new OpenCalls(client, isInPage);
  openCalls.set(client, known);
  return known;
}

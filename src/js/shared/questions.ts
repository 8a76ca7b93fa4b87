// Before protocol 2026-07-28 a server asks in the middle of a call, and does not say which. Here such a
// call ends in the later form instead, and is parked until it is sent again with the answer. So the core
// judges one form only. It is also told when the question may be another call's.
import { CasementError } from "./error.js";
import type { JsonObject, RequestOptions, ToolResult } from "./types/mcp.js";

/** How long a parked call waits for a page, and how long one that is withdrawn gets to end by itself. */
const PARKED_MS = 600_000;
const WITHDRAWN_MS = 1000;
/** A server may ask before it has heard of a cancel. */
const CANCELLED_MS = 30_000;
/** In a page, how long a question waits for other calls to end, and so show whose it is. */
const NARROWING_MS = 2000;
const PARKED = "casement/parked/";
/** Requests that a server may ask about. */
const ASKING = /^(tools\/call|prompts\/get|resources\/read)$/;

type Request = { method: string; params?: JsonObject };
type Signalled = { signal?: AbortSignal };

/** What is used of the official clients. */
export interface AskedClient {
  request(request: Request, ...rest: unknown[]): Promise<unknown>;
  fallbackRequestHandler?(request: Request, context: Signalled & { mcpReq?: Signalled }): Promise<unknown>;
}

/** A request that the server may be working on. One that is not a host's has no members. */
interface Call {
  /** Set while a host waits for it. */
  carry?(question: Question, isUncertain: boolean): void;
}

interface Question {
  params: unknown;
  /** The calls that were open when it came. */
  askers: Call[];
  hasWaited: boolean;
  answer(response: unknown): void;
}

type Resume = (response: unknown, options: RequestOptions) => Promise<ToolResult>;
const parked = new Map<unknown, Resume>();
const openCalls = new WeakMap<AskedClient, OpenCalls>();

const later = (run: () => void, ms: number): ReturnType<typeof setTimeout> => {
  const timer = setTimeout(run, ms);
  timer.unref?.();
  return timer;
};

export const inputRequired = (questions: unknown[], requestState: string): ToolResult => ({
  resultType: "input_required",
  inputRequests: { ...questions.map((params) => ({ method: "elicitation/create", params })) },
  requestState,
});

/** One client's open calls and questions, whichever hosts share it. */
class OpenCalls {
  #calls = new Set<Call>();
  #questions = new Set<Question>();
  #ownSignals = new WeakSet<object>();
  #isInPage: boolean;

  constructor(client: AskedClient, isInPage: boolean) {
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
    const leave = (): void => (this.#calls.delete(call), this.#deliver());
    this.#calls.add(call);
    outcome.then(leave, () => (signal?.aborted ? later(leave, CANCELLED_MS) : leave()));
  }

  #take(params: unknown, { signal }: Signalled): Promise<unknown> {
    return new Promise((answer) => {
      const question: Question = { params, askers: [...this.#calls], hasWaited: !this.#isInPage, answer };
      this.#questions.add(question);
      signal?.addEventListener("abort", () => this.#questions.delete(question));
      later(() => ((question.hasWaited = true), this.#deliver()), NARROWING_MS);
      this.#deliver();
    });
  }

  #deliver(): void {
    for (const question of this.#questions) {
      const { askers, hasWaited } = question;
      const open = askers.filter((call) => this.#calls.has(call));
      const isUncertain = (this.#isInPage ? open : askers).length > 1;
      const carry = open.findLast((call) => call.carry)?.carry;
      if (isUncertain && !hasWaited) continue;
      // With no host waiting, only a call that is parked can still take it.
      if (!carry && open.some((call) => "carry" in call)) continue;
      this.#questions.delete(question);
      if (carry) carry(question, isUncertain);
      else question.answer({ action: "decline" });
    }
  }

  call(send: (options: RequestOptions) => Promise<ToolResult>, first: RequestOptions): Promise<ToolResult> {
    const [call, stop]: [Call, AbortController] = [{}, new AbortController()];
    let { onprogress } = first;
    this.#ownSignals.add(stop.signal);
    const outcome = send({
      ...first,
      signal: stop.signal,
      onprogress: onprogress && ((step) => onprogress?.(step)),
    });
    outcome.catch(() => delete call.carry);
    this.#track(call, outcome, stop.signal);

    const wait = ({ signal, ...options }: RequestOptions): Promise<ToolResult> => {
      const abort = (): void => stop.abort(signal?.reason);
      onprogress = options.onprogress;
      signal?.addEventListener("abort", abort);
      const waiting = new Promise<ToolResult>((resolve, reject) => {
        outcome.then(resolve, reject);
        call.carry = (question, isUncertain) => {
          call.carry = undefined;
          resolve({ ...park(question), isUncertain });
        };
        this.#deliver();
      });
      return waiting.finally(() => signal?.removeEventListener("abort", abort));
    };

    const park = ({ params, answer }: Question): ToolResult => {
      const state = PARKED + crypto.getRandomValues(new Uint32Array(4)).join("-");
      const end = (response: unknown): void => (clearTimeout(timer), parked.delete(state), answer(response));
      function withdraw(): void {
        if (!parked.has(state)) return;
        end({ action: "cancel" });
        later(() => stop.abort(), WITHDRAWN_MS);
      }
      const timer = this.#isInPage ? undefined : later(withdraw, PARKED_MS);
      parked.set(state, (response, options) => (end(response), wait(options)));
      return { ...inputRequired([params], state), withdraw };
    };
    return wait(first);
  }
}

export const isParked = (state: unknown): boolean => String(state).startsWith(PARKED);

export async function resume(
  state: unknown,
  response: unknown,
  options: RequestOptions,
): Promise<ToolResult> {
  const found = parked.get(state);
  if (found) return found(response, options);
  throw new CasementError(
    "elicit-expired",
    "The answer was not sent, since its call is no longer waiting here.",
    "Before protocol 2026-07-28, an answer must reach the instance that asked, within ten minutes.",
  );
}

export function openCallsOf(client: AskedClient, isInPage: boolean): OpenCalls {
  if (!openCalls.has(client)) openCalls.set(client, new OpenCalls(client, isInPage));
  return openCalls.get(client) as OpenCalls;
}

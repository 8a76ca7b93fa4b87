import { ToolList } from "#server-core";
import { CasementError, makeError } from "../shared/error.js";
import { unknownOptions, warn } from "../shared/options.js";
import { HOST_HEADER, type HostNames } from "../shared/route.js";
import { isSignIn, needsSignIn, notSignedIn, SIGN_IN_TOOL } from "../shared/sign-in.js";
import { isTask } from "../shared/tool-part.js";
import type { SealedQuestion } from "../shared/types/elicit.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { callIdOf, CallRecord, stopCall } from "./call-record.js";
import { markInDoubt } from "./doubt.js";
import { INSIDE, type Inside } from "./inside.js";
import { Ledger } from "./ledger.js";
import { liveNamesOf } from "./live.js";
import { baseHeaders, refusal, turnAway } from "./responses.js";
import { Running } from "./running.js";
import { keysOfUser, secretsOf } from "./secrets.js";
import { decline, postpone, requestSignIn, takeUp } from "./sign-in/tool.js";
import { Vault } from "./sign-in/vault.js";
import { guardedStore } from "./store/guarded.js";
import type { ServerHost, ServerHostOptions, ServerOutcome } from "./types.js";
import { readRemote, type VaultFor } from "./url.js";
import { loadCore } from "./wasm.js";

const closedError = (): CasementError =>
  new CasementError("host-closed", "The server host has been closed.", "Create another.");

const FAILED = {
  code: "route-failed",
  message: "The route could not answer.",
  hint: "Give handle a standard Request, and have the client return JSON.",
};

const UNANSWERED = "The tool asked the user a question, and did not finish since there was no answer.";
const UNFINISHED = "The call began a long task, which was stopped before it gave a result. It may have run.";

const SIGNED_OUT = "The user must sign in to this server, and has not done so. The call did not finish.";

function unansweredText(question: SealedQuestion): string {
  if (isSignIn(question)) return SIGNED_OUT;
  return isTask(question) ? UNFINISHED : UNANSWERED;
}

/** The question is for the user alone, so neither result has it. */
function withQuestionApart(outcome: ServerOutcome): ServerOutcome {
  const { resultType, ...members } = outcome.result;
  if (resultType !== "input_required") return outcome;
  const question = members as unknown as SealedQuestion;
  const result = { content: [{ type: "text", text: unansweredText(question) }] };
  return { result, modelResult: result, question };
}

function ledgerFor(
  { user, store, server }: ServerHostOptions,
  cancelTask: (taskId: string) => Promise<void>,
): Ledger {
  if (user !== undefined && (typeof user !== "string" || user === "")) {
    throw new CasementError(
      "invalid-option",
      "user must be a text that is not empty.",
      "Give the user's id.",
    );
  }
  // Hosts that are given one store and no user are the instances of a product with one user.
  return new Ledger(guardedStore(store), user ?? (store && ""), String(server?.id ?? ""), cancelTask);
}

/** A listener's own failure must not fail the request. */
export function reporterOf(options: Pick<ServerHostOptions, "onDiagnostic">): ServerHost["report"] {
  const tell = async (diagnostic: Diagnostic): Promise<unknown> =>
    options.onDiagnostic ? options.onDiagnostic(diagnostic) : warn(diagnostic);
  return (diagnostic) => void tell(diagnostic).catch(() => {});
}

/** Makes the server's host for one MCP connection. */
export const createServerHost = (options: ServerHostOptions): Promise<ServerHost> => openHost(options);

/** A host of `createHosts` has `pooled`. It rests after `idleMs` with no work, and its user can sign in. */
export async function openHost(
  supplied: ServerHostOptions,
  pooled?: { idleMs: number },
): Promise<ServerHost> {
  const vaultFor: VaultFor = async ({ href }) =>
    new Vault(ledger.store, await ledger.keyFor("sign-in", null), href, keys);
  const { options, account } = readRemote(supplied, pooled && vaultFor);
  await loadCore(options?.wasm);
  const { user, secret, server, elicitation, policy } = options ?? {};
  const keys = secret === undefined ? [] : await keysOfUser(secretsOf(secret), user ?? "", server?.id ?? "");
  const caller = async () => ({ user, keys: Object.fromEntries(keys.map(({ id, opens }) => [id, opens])) });
  const liveNames = liveNamesOf(options?.liveMeta);
  const ledger = ledgerFor(options ?? {}, cancelTask);
  const report = reporterOf(options);
  let running: Running | undefined;
  let idleTimer: ReturnType<typeof setTimeout> | undefined;
  let closing: Promise<void> | undefined;

  function rest(): boolean {
    if (running?.isBusy) return false;
    clearTimeout(idleTimer);
    void running?.close();
    running = undefined;
    return true;
  }

  function restWhenIdle(ms: number): void {
    const check = (): void => {
      const left = running ? running.usedAt + ms - Date.now() : 0;
      if (left <= 0 && rest()) return;
      idleTimer = setTimeout(check, left > 0 ? left : ms);
      idleTimer.unref?.();
    };
    check();
  }

  function awake(): Running {
    if (closing) throw closedError();
    if (running) return running;
    running = new Running({ options, ledger, hasSignIn: !!(pooled && account), caller, report });
    if (pooled) restWhenIdle(pooled.idleMs);
    return running;
  }

  async function use<Value>(work: (core: Running["core"]) => Promise<Value>): Promise<Value> {
    const now = awake();
    return now.track(work(now.core));
  }

  async function cancelTask(taskId: string): Promise<void> {
    try {
      await use(() => awake().tasks.cancel(taskId));
    } catch (cause) {
      const message = "A call was stopped, but its server could not be told to cancel its task.";
      report(makeError("client-failed", message, "Check that the server is up.", cause));
    }
  }

  const callNow: Inside["call"] = (call, callOptions, names) =>
    use(async (core) => {
      // `signal` is named, since an AbortController has it only on its prototype.
      const { takesQuestions, answer, signal, ...others } = callOptions ?? {};
      const relay = takesQuestions || answer ? { ...answer } : undefined;
      const record = new CallRecord(ledger, names);
      try {
        const own = call?.name === SIGN_IN_TOOL ? await account?.() : undefined;
        const offer = own && (await requestSignIn(own, record, call, { takesQuestions: !!relay, answer }));
        const outcome: ServerOutcome = offer
          ? { result: offer, modelResult: offer }
          : await core.callFromModel(call, { ...others, signal }, relay, record.step);
        // The model need not wait for this write.
        void running?.track(record.finish("succeed"));
        return withQuestionApart(outcome);
      } catch (error) {
        if (relay && needsSignIn(error) && !record.isRunning) {
          const postponed = { id: names.id, isApproved: names.isApproved, answer };
          const result = (await decline(ledger, call, answer)) ?? (await postpone(ledger, call, postponed));
          return withQuestionApart({ result, modelResult: result });
        }
        void running?.track(record.finish(signal?.aborted ? "stop" : "fail"));
        if (record.failure?.code === "store-failed") report(record.failure);
        if (record.isRunning) markInDoubt(record.failure ?? error);
        throw record.failure ?? error;
      }
    });

  const call: Inside["call"] = async (given, callOptions, names) => {
    const answer = callOptions?.answer;
    const postponed = account && answer && (await takeUp(ledger, given, answer));
    if (!postponed) return callNow(given, callOptions, names);
    const { answer: earlier, ...own } = postponed;
    if (answer.inputResponses.signIn?.action === "accept")
      return callNow(given, { signal: callOptions?.signal, takesQuestions: true, answer: earlier }, own);
    await stopCall(ledger, callIdOf(earlier?.requestState) ?? own.id);
    const result = notSignedIn(!!earlier);
    return { result, modelResult: result };
  };

  async function handle(request: Request): Promise<Response> {
    if (closing) return turnAway(request, 503, closedError(), options.allowedOrigins);
    try {
      const response = await awake().handle(request);
      const names: HostNames = { id: server?.id, keys: inside.names };
      if (response.status < 400) response.headers.set(HOST_HEADER, encodeURIComponent(JSON.stringify(names)));
      return response;
    } catch (cause) {
      report(makeError(FAILED.code, FAILED.message, FAILED.hint, cause));
      return request?.headers instanceof Headers
        ? turnAway(request, 500, FAILED, options.allowedOrigins)
        : refusal(500, FAILED, baseHeaders());
    }
  }

  async function close(): Promise<void> {
    clearTimeout(idleTimer);
    ledger.close();
    await running?.close();
    running = undefined;
  }

  const reconnect = (): void => running?.reconnect();

  async function signOut(): Promise<void> {
    await (await account?.())?.signOut();
    reconnect();
  }

  const needsApproval: Inside["needsApproval"] = (call) => use((core) => core.needsApproval(call));
  const inside: Inside = {
    ledger,
    keys,
    names: [],
    liveNames,
    call,
    rest,
    account,
    reconnect,
    ifPosted: (request, answer) => use(() => awake().ifPosted(request, answer)),
    ...(policy?.needsApproval && { needsApproval }),
  };
  // A wrong option is reported now, and not at the first request.
  try {
    awake();
  } catch (error) {
    ledger.close();
    throw error;
  }
  for (const unknown of unknownOptions("elicitation", Object(elicitation), [])) report(unknown);
  const host: ServerHost = {
    server,
    get isClosed() {
      return !!closing;
    },
    tools: () => use((core) => core.tools(ToolList.All)),
    modelTools: () => use((core) => core.tools(ToolList.ForModel)),
    callFromModel: (given, callOptions) => call(given, callOptions, {}),
    withdraw: (question) => stopCall(ledger, callIdOf(question?.requestState)),
    modelResult: (tool, result) => awake().core.modelResult(tool, result),
    handle,
    report,
    signOut,
    notify: (notification) => running?.notify(notification),
    dropCache: (uri) => (closing ? undefined : running?.dropCache(uri)),
    close: () => (closing ??= close()),
  };
  return Object.assign(host, { [INSIDE]: inside });
}

import { ServerCore } from "#core";
import { adapterFor } from "../shared/client-options.js";
import { CasementError, makeError } from "../shared/error.js";
import { warn } from "../shared/options.js";
import { HOST_HEADER, type HostNames } from "../shared/route.js";
import type { Diagnostic } from "../shared/types/widget.js";
import { fromAiSdk, isAiSdkClient } from "./ai-sdk-client.js";
import { keysOf } from "./keys.js";
import { LIST_OF_NOTIFICATION, Lists } from "./lists.js";
import { baseHeaders, refusal, turnAway } from "./responses.js";
import { exchange, rpc } from "./route.js";
import { Transfers } from "./transfers.js";
import type { SealedQuestion } from "../shared/types/elicit.js";
import type { ServerHost, ServerHostOptions, ServerOutcome } from "./types.js";
import { vault, withdraw } from "./vault.js";
import { loadCore } from "./wasm.js";

const closedError = (): CasementError =>
  new CasementError("host-closed", "The server host has been closed.", "Create another.");

const FAILED = {
  code: "route-failed",
  message: "The route could not answer.",
  hint: "Give handle a standard Request, and have the client return JSON.",
};

function secretOf(options: ServerHostOptions | undefined): string | undefined {
  const { elicitation = {} } = options ?? {};
  const { secret = "", ...unknown } = elicitation ?? {};
  if (typeof elicitation === "object" && typeof secret === "string" && Object.keys(unknown).length === 0)
    return secret;
  throw new CasementError(
    "invalid-option",
    "elicitation must be { secret? }, with a string.",
    "See docs/elicitation.md.",
  );
}

const UNANSWERED = "The tool asked the user a question, and did not finish since there was no answer.";

/** The question is for the user alone, so neither result has it. */
function withQuestionApart(outcome: ServerOutcome): ServerOutcome {
  const { resultType, ...question } = outcome.result;
  if (resultType !== "input_required") return outcome;
  const result = { content: [{ type: "text", text: UNANSWERED }] };
  return { result, modelResult: result, question: question as unknown as SealedQuestion };
}

/** Makes the server's host for one MCP connection. */
export async function createServerHost(options: ServerHostOptions): Promise<ServerHost> {
  await loadCore(options?.wasm);
  const adapt = (client: unknown): unknown => (isAiSdkClient(client) ? fromAiSdk(client) : client);
  const secret = secretOf(options);
  const isDeclared = !!(options?.elicitation || options?.onElicit);
  const [adapter, connection] = adapterFor(options, { isInPage: false, isDeclared }, adapt);
  const core = new ServerCore(options, adapter, vault(secret, options?.server?.id));
  const transfers = new Transfers();
  const lists = new Lists(() => track(core.serve(rpc("tools/list"), {})));
  const requests = new Set<AbortController>();
  /** The core is freed only after all of these. */
  const running = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;

  function track<Value>(work: Promise<Value>): Promise<Value> {
    const settled: Promise<unknown> = work.catch(() => {}).then(() => running.delete(settled));
    running.add(settled);
    return work;
  }

  function report(diagnostic: Diagnostic): void {
    // A listener's own failure must not fail the request.
    (async () => (options.onDiagnostic ? options.onDiagnostic(diagnostic) : warn(diagnostic)))().catch(
      () => {},
    );
  }

  function open(): ServerCore {
    if (closing) throw closedError();
    return core;
  }

  async function handle(request: Request): Promise<Response> {
    if (closing) return turnAway(request, 503, closedError(), options.allowedOrigins);
    const cancel = new AbortController();
    const hangUp = (): void => cancel.abort();
    try {
      request.signal.addEventListener("abort", hangUp);
      if (request.signal.aborted) hangUp();
      requests.add(cancel);
      const started = exchange({ core, lists, transfers }, request, cancel);
      track(
        started
          .then(({ finished }) => finished)
          // This also keeps `request` alive. Node stops passing on aborts once it is collected.
          .finally(() => (requests.delete(cancel), request.signal.removeEventListener("abort", hangUp))),
      );
      const { response } = await started;
      const names: HostNames = { id: host.server?.id, keys: keysOf(host) };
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
    // First `closing` must be set, since cancelling runs the embedder's code.
    await undefined;
    core.close();
    for (const request of requests) request.abort();
    while (running.size > 0) await Promise.all(running);
    core.free();
    connection?.close();
  }

  const host: ServerHost = {
    server: options.server,
    get isClosed() {
      return !!closing;
    },
    tools: async () => track(open().tools()),
    modelTools: async () => track(open().modelTools()),
    async callFromModel(call, callOptions) {
      const { takesQuestions, answer, signal, onProgress, timeoutMs, ...unknown } = callOptions ?? {};
      const rest = { signal, onProgress, timeoutMs, ...unknown };
      const relay = takesQuestions || answer ? { ...answer } : undefined;
      return withQuestionApart(await track(open().callFromModel(call, rest, relay)));
    },
    withdraw: (question) => withdraw(question?.requestState),
    modelResult: (tool, result) => open().modelResult(tool, result),
    handle,
    report,
    notify(notification) {
      if (closing) return;
      core.notify(notification);
      const list = LIST_OF_NOTIFICATION.get(notification?.method);
      if (list) lists.changed(list);
    },
    dropCache(uri) {
      if (closing) return;
      core.dropCache(uri);
      lists.changed("tools");
      lists.changed("resources");
    },
    close: () => (closing ??= close()),
  };
  connection?.subscribe(host.notify);
  return host;
}

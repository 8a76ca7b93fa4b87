// One request of a chat: first the answers to tools' questions, then the model, until a tool asks again.
import * as ai from "ai";
import type { CasementError } from "../../shared/error.js";
import { isToolPart, questionOf } from "../../shared/tool-part.js";
import type { SealedAnswer } from "../../shared/types/elicit.js";
import { type Chunk, withAnswers, withdrawPassedOver } from "./answers.js";
import { RequestBudget } from "./budget.js";
import { ClearanceMarker } from "./clearance.js";
import { Files } from "./files.js";
import type { Message } from "./history.js";
import { type AiMessagesOptions, modelMessages } from "./messages.js";
import { rebuilt } from "./rebuild.js";
import { type AiToolsOptions, hostsOf, type Servers, toolsFor } from "./tools.js";

/** Options for `streamText`. */
export interface AiTurn {
  tools: ai.ToolSet;
  messages: ai.ModelMessage[];
  abortSignal: AbortSignal;
  stopWhen: ai.StopCondition<ai.ToolSet>;
  /** Keeps the model waiting while a tool's question is open. Call it from one of your own. */
  prepareStep(): undefined;
  experimental_toolApprovalSecret: string | undefined;
}

export type Generate = (turn: AiTurn) => Reply | Promise<Reply>;
type Reply = Pick<Parameters<typeof ai.toUIMessageStream>[0], "stream">;

/** The conversation, and what `wireChat` adds to a request's body. None of that is trusted. */
export interface AiRequest {
  messages: Message[];
  modelContext?: unknown;
  widgetTools?: unknown;
  /** The keys of the servers whose questions the page takes. */
  takesQuestions?: unknown;
  toolAnswers?: unknown;
}

export interface AiTurnOptions
  extends Omit<AiToolsOptions, "widgetTools">, Pick<AiMessagesOptions, "uploads"> {
  signal?: AbortSignal;
}

const MOST_STEPS = 10;
const PAUSED = { type: "finish", finishReason: "tool-calls" } as Chunk;

const listOf = <Item>(given: unknown): Item[] => (Array.isArray(given) ? given : []);
const hasQuestion = (messages: Message[]): boolean =>
  !!messages.at(-1)?.parts.filter(isToolPart).some(questionOf);

/** Gives a stream like that of `streamText`. It rejects if the request holds no valid conversation. */
export async function aiTurn(
  servers: Servers,
  request: AiRequest,
  generate: Generate,
  { signal, uploads, ...options }: AiTurnOptions = {},
): Promise<{ stream: ReadableStream<Chunk>; tools: ai.ToolSet }> {
  const hosts = new Map(hostsOf(servers));
  const onError = (error: unknown, key?: string): void => hosts.get(key)?.report(error as CasementError);
  const [files, budget] = [new Files(uploads), new RequestBudget()];
  const conversation = rebuilt(request?.messages, files, budget);
  if (files.problem) [...hosts.values()][0]?.report(files.problem);
  const [pause, hangUp] = [new AbortController(), new AbortController()];
  const stopped = AbortSignal.any([hangUp.signal, signal ?? hangUp.signal]);
  let isAsking = false;
  let marker: ClearanceMarker | undefined;
  const tools = await toolsFor(
    servers,
    { onError, ...options, widgetTools: request.widgetTools },
    {
      takesQuestions: listOf<string>(request.takesQuestions),
      onStart: (toolCallId) => marker?.started(toolCallId),
      onAsked: () => (isAsking = true),
    },
  );
  const modelContext = request.modelContext as AiMessagesOptions["modelContext"];
  let messages = await modelMessages(conversation, { tools, modelContext }, budget);
  withdrawPassedOver(hosts, conversation);

  async function run(emit: (chunk: Chunk) => void): Promise<void> {
    emit({ type: "start" } as Chunk);
    const answers = listOf<SealedAnswer>(request.toolAnswers);
    if (answers.length > 0) {
      const history = await withAnswers(hosts, conversation, answers, stopped, emit);
      if (hasQuestion(history)) return emit(PAUSED);
      messages = await modelMessages(history, { tools, modelContext }, new RequestBudget());
    }
    marker = new ClearanceMarker(emit);
    const { stream } = await generate({
      tools,
      messages,
      abortSignal: AbortSignal.any([stopped, pause.signal]),
      stopWhen: ({ steps }) => isAsking || steps.length >= MOST_STEPS,
      // A call that was approved runs before the first step, where the SDK consults no stop condition.
      prepareStep: () => void (isAsking && (pause.abort(), pause.signal.throwIfAborted())),
      experimental_toolApprovalSecret: options.approvalSecret || undefined,
    });
    const write = (chunk: Chunk): void => {
      if (chunk.type !== "start")
        marker?.write(chunk.type === "abort" && pause.signal.aborted ? PAUSED : chunk);
    };
    await (stream as ReadableStream<Chunk>).pipeTo(new WritableStream({ write }));
  }

  const stream = new ReadableStream<Chunk>({
    start(controller) {
      const emit = (chunk: Chunk): void => void (hangUp.signal.aborted || controller.enqueue(chunk));
      void run(emit)
        .catch((error) => emit(stopped.aborted ? { type: "abort" } : { type: "error", error }))
        .finally(() => hangUp.signal.aborted || controller.close());
    },
    cancel: () => hangUp.abort(),
  });
  return { stream, tools };
}

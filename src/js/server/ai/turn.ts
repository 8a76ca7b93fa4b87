// One request of a chat: first the answers to tools' questions, then the model, until a tool asks again.
import * as ai from "ai";
import { CasementError } from "../../shared/error.js";
import { unknownOptions } from "../../shared/options.js";
import { isToolPart, originOf, type ToolPart } from "../../shared/tool-part.js";
import { find } from "../turn/finder.js";
import { lastCallsOf, UNAVAILABLE } from "../turn/history.js";
import { failAsAllowed } from "../turn/left.js";
import { outletOf } from "../turn/outlet.js";
import { approvedInVain } from "../turn/prepare.js";
import { tellOperator } from "../turn/route.js";
import { type Servers, toolNameOf } from "../turn/toolbox.js";
import {
  type Answered,
  MOST_STEPS,
  Turn,
  TURN_OPTIONS,
  type TurnOptions,
  type TurnRequest,
} from "../turn/turn.js";
import type { ToolDefinition } from "../turn/types.js";
import { asPrompt, converted, fromPrompt, type Message, withDenialsAsLater } from "./messages.js";
import { type Chunk, Relay } from "./relay.js";
import { reportOnce, toolSetOf } from "./tools.js";
import { checkVersion } from "./version.js";

type StepSettings = { messages: ai.ModelMessage[]; activeTools?: string[] };

/** Options for `streamText`. */
export interface AiTurn extends StepSettings {
  tools: ai.ToolSet;
  abortSignal: AbortSignal;
  stopWhen: ai.StopCondition<ai.ToolSet>;
  /** Keeps each step within what providers take. Call it from one of your own, and pass on what it gives. */
  prepareStep(step?: { messages: ai.ModelMessage[]; stepNumber: number }): Promise<StepSettings> | undefined;
}

export type Generate = (turn: AiTurn) => Reply | Promise<Reply>;
type Reply = Pick<Parameters<typeof ai.toUIMessageStream>[0], "stream">;

export interface AiRequest extends TurnRequest {
  messages: Message[];
}

export interface AiTurnOptions extends TurnOptions {
  /** Your own tools. */
  tools?: ai.ToolSet;
}

const PAUSED = { type: "finish", finishReason: "tool-calls" } as Chunk;

async function definitionsOf(tools: ai.ToolSet): Promise<ToolDefinition[]> {
  const definitions = Object.entries(tools).map(async ([name, { description, inputSchema }]) => ({
    name,
    description: typeof description === "string" ? description : undefined,
    schema: await ai.asSchema(inputSchema).jsonSchema,
  }));
  return Promise.all(definitions);
}

/** Without its definition, an approved call would never run, and `toModelOutput` could not hide its output. */
function checkOwnTools(turn: Turn): void {
  const calls = turn.conversation
    .flatMap(({ parts }) => parts.filter(isToolPart))
    .filter(({ state }) => state === "output-available" || state === "approval-responded");
  const unknown = calls.find(
    (part) => part.type !== "dynamic-tool" && !originOf(part) && !turn.hasTool(toolNameOf(part)),
  );
  if (!unknown) return;
  throw new CasementError(
    "invalid-option",
    `The conversation has a call of ${JSON.stringify(toolNameOf(unknown).slice(0, 80))}, which is not in the option tools of aiRoute or aiTurn.`,
    "Give your own tools there, in place of spreading them beside turn.tools. If you no longer have any, give tools: {}.",
  );
}

const callOf = (part: ToolPart) => ({
  toolCallId: part.toolCallId,
  toolName: toolNameOf(part),
  input: part.input,
  toolMetadata: part.toolMetadata as Extract<Chunk, { type: "tool-error" }>["toolMetadata"],
  dynamic: true as const,
});

function tellOfLateDenial(part: ToolPart, emit: (chunk: Chunk) => void): void {
  const toolCall = { ...callOf(part), type: "tool-call" as const };
  emit({ type: "tool-approval-response", approvalId: String(part.approval?.id), approved: true, toolCall });
  emit({ ...callOf(part), type: "tool-error", error: part.errorText });
}

async function goOn({ part, tool, run }: Answered, signal: AbortSignal, relay: Relay): Promise<void> {
  // If the turn is stopped now, the part must no longer say that it had no answer.
  await relay.write({ ...callOf(part), type: "tool-result", output: { content: [] }, preliminary: true });
  try {
    part.output = await run(signal);
    await relay.write({ ...callOf(part), type: "tool-result", output: part.output });
  } catch (error) {
    signal.throwIfAborted();
    await relay.write({ ...callOf(part), type: "tool-error", error });
    await tool.fail(part, error);
  }
}

/** Gives a stream like that of `streamText`. It rejects if the request holds no valid conversation. */
export async function aiTurn(
  servers: Servers,
  request: AiRequest,
  generate: Generate,
  options: AiTurnOptions = {},
): Promise<{ stream: ReadableStream<Chunk>; tools: ai.ToolSet }> {
  checkVersion();
  const turn = await Turn.open(servers, request, await definitionsOf(options.tools ?? {}), options);
  for (const unknown of unknownOptions("aiTurn", options, [...TURN_OPTIONS, "signal"]))
    reportOnce(unknown, turn.toolbox);
  if (!options.tools) checkOwnTools(turn);
  const pause = new AbortController();
  const { readable, writable } = new TransformStream<Chunk, Chunk>();
  const { signal: stopped, write: emit, close } = outletOf(writable, options.signal);
  const relay = new Relay(turn.toolbox, emit, lastCallsOf(turn.conversation));
  let isAsking = false;

  const listener = {
    takesQuestionsOf: turn.takesQuestionsOf.bind(turn),
    onStart: (toolCallId: string) => relay.started(toolCallId),
    onAsked: () => (isAsking = true),
  };
  const tools: ai.ToolSet = { ...options.tools, ...toolSetOf(turn.toolbox, listener) };
  if (turn.finder) {
    const { name, description, schema } = turn.finder;
    const execute = (input: unknown): string => find(turn.definitions, input);
    tools[name] = ai.dynamicTool({
      title: "Find tools",
      description,
      inputSchema: ai.jsonSchema(schema),
      execute,
    });
  }

  async function settingsFor(messages: ai.ModelMessage[], stepNumber: number): Promise<StepSettings> {
    const step = await turn.step(asPrompt(messages), relay.stamps.slice(0, stepNumber));
    relay.stamps[stepNumber] = step.stamp;
    return {
      messages: fromPrompt(step.messages),
      ...(turn.finder && { activeTools: step.tools.map(({ name }) => name) }),
    };
  }

  const prepareStep: AiTurn["prepareStep"] = (step) => {
    // A call that was approved runs before the first step, where the SDK consults no stop condition.
    if (isAsking) pause.abort();
    pause.signal.throwIfAborted();
    return step && settingsFor(withDenialsAsLater(step.messages), step.stepNumber);
  };
  const firstSettings = async (): Promise<StepSettings> =>
    settingsFor(await converted(await turn.prepared(), { tools }), 0);
  await Promise.all(turn.deniedTooLate.map((part) => failAsAllowed(part, turn.toolbox)));
  const answered = turn.answered();
  const ready = answered.length > 0 ? undefined : await firstSettings();

  async function run(): Promise<void> {
    emit({ type: "start" });
    if (turn.note) emit(turn.note as Chunk);
    for (const part of turn.deniedTooLate) tellOfLateDenial(part, emit);
    for (const part of approvedInVain(turn.conversation, turn.hasTool))
      emit({ ...callOf(part), type: "tool-error", error: UNAVAILABLE });
    await Promise.all(answered.map((one) => goOn(one, stopped, relay)));
    if (answered.length > 0 && turn.isAsking) return emit(PAUSED);
    const { stream } = await generate({
      tools,
      ...(ready ?? (await firstSettings())),
      abortSignal: AbortSignal.any([stopped, pause.signal]),
      stopWhen: ({ steps }) => isAsking || steps.length >= MOST_STEPS,
      prepareStep,
    });
    const write = async (chunk: Chunk): Promise<void> => {
      if (chunk.type !== "start")
        await relay.write(chunk.type === "abort" && pause.signal.aborted ? PAUSED : chunk);
    };
    await (stream as ReadableStream<Chunk>).pipeTo(new WritableStream({ write }));
  }

  function fail(error: unknown): void {
    if (stopped.aborted) return emit({ type: "abort" });
    // The SDK logs what a provider refuses, and nothing would log this.
    tellOperator(error, options);
    emit({ type: "error", error });
  }

  void run()
    .catch(fail)
    .finally(close)
    .catch(() => {});
  return { stream: readable, tools };
}

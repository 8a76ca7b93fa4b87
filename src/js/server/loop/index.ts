// A turn for a loop that you write yourself, on a provider's own SDK.
import { isToolPart, isWidgetCall, originOf, questionOf, type ToolPart } from "../../shared/tool-part.js";
import type { JsonObject } from "../../shared/types/mcp.js";
import { sortedJson } from "../../shared/sorted-json.js";
import { stampMetadata } from "../turn/binding.js";
import { find } from "../turn/finder.js";
import { lastCallsOf, UNAVAILABLE } from "../turn/history.js";
import { failAsAllowed } from "../turn/left.js";
import { recordIdOfPart } from "../turn/prepare.js";
import { newStep, type ServerTool } from "../turn/server-tool.js";
import { type Servers, toolNameOf } from "../turn/toolbox.js";
import { MOST_STEPS, type Step, Turn, type TurnOptions, type TurnRequest } from "../turn/turn.js";
import type { ChatMessage, ChatPart } from "../turn/types.js";
import { promptOf } from "./prompt.js";

/** One of the product's own tools. What `execute` gives goes to the model as JSON, and to the page. */
export interface OwnTool {
  description?: string;
  inputSchema: JsonObject;
  execute(input: JsonObject, options: { signal?: AbortSignal }): unknown;
}

export interface LoopOptions extends TurnOptions {
  tools?: Record<string, OwnTool>;
  /** What the reply says of an error that one of `tools` throws. Default: its message. */
  errorText?(error: unknown): string;
  /** Store the reply here. It is awaited before any call runs, and again after. */
  onReply?(reply: ChatMessage): unknown;
}

/** What the model gave in one step. A call whose arguments were no JSON object has no `input`. */
export type Said =
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string; providerMetadata: object }
  | { type: "tool-call"; toolCallId: string; toolName: string; input?: unknown };

type Call = ChatPart & ToolPart;

export class LoopTurn {
  /** The assistant's message so far. If the request ended with one, this goes on with it, under the same id. */
  readonly reply: ChatMessage;
  #turn: Turn;
  #options: LoopOptions;
  #stamp = "";
  /** Of this request. */
  #steps = 0;
  /** The calls that the model has just made. None before its first step. */
  #made?: Call[];

  constructor(turn: Turn, id: unknown, options: LoopOptions) {
    if (turn.conversation.at(-1)?.role !== "assistant")
      turn.conversation.push({ role: "assistant", parts: [] });
    this.reply = Object.assign(turn.conversation.at(-1) as ChatMessage, {
      id: typeof id === "string" ? id : crypto.randomUUID(),
    });
    this.#turn = turn;
    this.#options = options;
  }

  /** Runs the calls that are due, and gives the model's next request. Nothing, once it is done or the page must act. */
  async next(): Promise<Step | undefined> {
    const { signal, onReply } = this.#options;
    const due = await this.#due();
    if (due.length > 0) await onReply?.(this.reply);
    await Promise.all(due.map((run) => run()));
    if (due.length > 0 || this.#made) await onReply?.(this.reply);
    signal?.throwIfAborted();
    const calls = lastCallsOf(this.#turn.conversation);
    const awaitsPage = calls.some(
      (part) =>
        part.state === "approval-requested" ||
        questionOf(part) ||
        // One that came with the request may have run before the page was reloaded.
        (this.#made && isWidgetCall(part) && part.state === "input-available"),
    );
    if (awaitsPage || this.#made?.length === 0 || this.#steps++ >= MOST_STEPS) return undefined;
    const step = await this.#turn.step(await promptOf(await this.#turn.prepared(), this.#turn.toolbox));
    this.#stamp = step.stamp;
    this.#made = [];
    return step;
  }

  /** Takes what `fromAnthropic` or `fromOpenAi` gives. */
  add(said: Said[]): void {
    const step = newStep();
    const parts = said.map((one): ChatPart => {
      if (one.type === "reasoning")
        return { ...one, providerMetadata: { ...one.providerMetadata, ...stampMetadata(this.#stamp) } };
      if (one.type === "text") return one;
      const { toolCallId, toolName, input } = one;
      const tool = this.#turn.toolbox.tools.get(toolName);
      const toolMetadata = tool && { casement: { ...tool.origin, step } };
      // In the order in which any database gives it back.
      const given = JSON.parse(sortedJson(tool?.restore(input) ?? input ?? {}));
      const call = {
        type: "dynamic-tool",
        toolCallId,
        toolName,
        title: tool?.title,
        toolMetadata,
        input: given,
      };
      if (input !== undefined) return { ...call, state: "input-available" };
      return { ...call, state: "output-error", errorText: "The arguments are not a JSON object." };
    });
    this.reply.parts.push({ type: "step-start" }, ...parts);
    this.#made = parts.filter(isToolPart);
  }

  async #due(): Promise<(() => Promise<void>)[]> {
    const { signal } = this.#options;
    if (this.#made) {
      const runs = this.#made
        .filter(({ state }) => state === "input-available")
        .map((part) => this.#plan(part));
      return (await Promise.all(runs)).flat();
    }
    const answers = this.#turn.answered().map(({ part, tool, run }) => {
      // If the turn is stopped now, the part must no longer say that it had no answer.
      Object.assign(part, { output: { content: [] }, preliminary: true });
      return () => this.#settle(part, () => run(signal), tool);
    });
    const responded = lastCallsOf(this.#turn.conversation).filter(
      ({ state }) => state === "approval-responded",
    );
    return [...answers, ...responded.map((part) => () => this.#actOnApproval(part))];
  }

  /** Nothing, for a call that waits for the user or that the page runs. */
  async #plan(part: Call): Promise<(() => Promise<void>)[]> {
    const tool = this.#turn.toolbox.serverToolOf(part);
    if (!tool) return isWidgetCall(part) ? [] : [() => this.#settle(part, async () => this.#runOwn(part))];
    if (await tool.needsApproval(part.input)) {
      await tool.record(await recordIdOfPart(part), "awaitApproval", part.input);
      Object.assign(part, { state: "approval-requested", approval: { id: crypto.randomUUID() } });
      return [];
    }
    part.toolMetadata = { casement: { ...originOf(part), isCleared: true } };
    return [() => this.#run(part, tool, false)];
  }

  async #actOnApproval(part: Call): Promise<void> {
    const tool = this.#turn.toolbox.serverToolOf(part);
    if (this.#turn.deniedTooLate.includes(part)) await failAsAllowed(part, this.#turn.toolbox);
    else if (!part.approval?.approved) part.state = "output-denied";
    else if (tool) await this.#run(part, tool, true);
    else Object.assign(part, { state: "output-error", errorText: UNAVAILABLE });
  }

  async #run(part: Call, tool: ServerTool, isApproved: boolean): Promise<void> {
    const run = {
      id: await recordIdOfPart(part),
      isApproved,
      input: part.input,
      signal: this.#options.signal,
      takesQuestions: this.#turn.takesQuestionsOf(tool),
      secret: String(originOf(part)?.key),
    };
    await this.#settle(part, () => tool.run({ ...run, keyFrom: "metadata" }), tool);
  }

  #runOwn(part: Call): unknown {
    const { tools = {}, signal } = this.#options;
    const name = toolNameOf(part);
    if (name === this.#turn.finder?.name) return find(this.#turn.definitions, part.input);
    if (!Object.hasOwn(tools, name)) throw new Error(`There is no tool named ${JSON.stringify(name)}.`);
    return tools[name]?.execute(part.input as JsonObject, { signal });
  }

  /** A call that is stopped stays unfinished, and the next turn says that it may have run. */
  async #settle(part: Call, run: () => Promise<unknown>, tool?: ServerTool): Promise<void> {
    try {
      Object.assign(part, {
        output: (await run()) ?? null,
        state: "output-available",
        preliminary: undefined,
      });
    } catch (error) {
      if (this.#options.signal?.aborted) return;
      if (tool) await tool.fail(part, error);
      else {
        const { tools = {}, errorText = String } = this.#options;
        const explain = Object.hasOwn(tools, toolNameOf(part)) ? errorText : String;
        Object.assign(part, { state: "output-error", errorText: explain(error) });
      }
    }
  }
}

/** `request` holds the conversation as `messages`. It rejects if that is not valid. */
export async function startTurn(
  servers: Servers,
  request: TurnRequest,
  options: LoopOptions = {},
): Promise<LoopTurn> {
  const own = Object.entries(options.tools ?? {}).map(([name, { description, inputSchema }]) => ({
    name,
    description,
    schema: inputSchema,
  }));
  const turn = await Turn.open(servers, request, own, options);
  const last = (request.messages as ChatMessage[]).at(-1);
  return new LoopTurn(turn, last?.role === "assistant" ? last.id : undefined, options);
}

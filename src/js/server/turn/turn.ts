// One request of a chat, for any loop: what the page has sent, which tools there are, and what the model gets.
import { CasementError } from "../../shared/error.js";
import type { ToolOutput } from "../../shared/tool-output.js";
import { isToolPart, originOf, questionOf, type ToolPart } from "../../shared/tool-part.js";
import type { SealedAnswer } from "../../shared/types/elicit.js";
import { Attempt } from "./attempt.js";
import { bound } from "./binding.js";
import { RequestBudget } from "./budget.js";
import { noteFor } from "./context.js";
import { Files } from "./files.js";
import { finderFor, offered } from "./finder.js";
import { withinBudget } from "./fit.js";
import { closeWhatWasLeft } from "./left.js";
import { lostOf, remarkOn } from "./lost.js";
import { prepared } from "./prepare.js";
import { rebuilt } from "./rebuild.js";
import type { ServerTool } from "./server-tool.js";
import { hostsOf, type Servers, Toolbox, type ToolboxOptions } from "./toolbox.js";
import type { ChatMessage, ChatPart, PromptMessage, ToolDefinition } from "./types.js";

/** What `wireChat` adds to a request's body, as its member `casement`. None of it is trusted. */
export interface PageState {
  modelContext?: unknown;
  widgetTools?: unknown;
  /** The keys of the servers whose questions the page takes. */
  takesQuestions?: unknown;
  toolAnswers?: unknown;
  attempt?: unknown;
}

/** A page that is wired by hand may put the members of `casement` beside `messages`. */
export interface TurnRequest extends PageState {
  messages: unknown;
  casement?: unknown;
}

export interface TurnOptions extends Omit<ToolboxOptions, "widgetTools"> {
  signal?: AbortSignal;
  /** The addresses under which your users' files lie. Any other file must be a `data:` URL. */
  uploads?: string[];
}

export const TURN_OPTIONS = ["tools", "uploads", "waitMs", "resultCharacters", "onError"] as const;
export const MOST_STEPS = 10;
const MOST_ANSWERS = 32;

const listOf = <Item>(given: unknown): Item[] => (Array.isArray(given) ? given : []);

export function checkContext(modelContext: unknown): void {
  if (Array.isArray(modelContext ?? [])) return;
  throw new CasementError(
    "invalid-option",
    "modelContext must be a list.",
    "Pass what host.modelContext() gives.",
  );
}

export interface Answered {
  part: ChatPart & ToolPart;
  tool: ServerTool;
  run(signal?: AbortSignal): Promise<ToolOutput>;
}

export interface Step {
  messages: PromptMessage[];
  tools: ToolDefinition[];
  /** Goes with the reasoning that the model now gives. */
  stamp: string;
}

export class Turn {
  /** The request's messages, rebuilt. It ends with the reply once that has begun. */
  conversation: ChatMessage[];
  readonly toolbox: Toolbox;
  /** The part that the reply must start with, if any. It is in `conversation` already. */
  readonly note?: ChatPart;
  /** The product's tools first, since they are the last to be left out. */
  readonly definitions: ToolDefinition[];
  readonly finder?: ToolDefinition;
  /** The calls whose denial the request brings, though they had been allowed. */
  readonly deniedTooLate: ToolPart[];
  #page: PageState;

  private constructor(
    conversation: ChatMessage[],
    toolbox: Toolbox,
    note: ChatPart | undefined,
    own: ToolDefinition[],
    page: PageState,
    deniedTooLate: ToolPart[] = [],
  ) {
    this.conversation = note ? [...conversation, { role: "assistant", parts: [note] }] : conversation;
    this.toolbox = toolbox;
    this.note = note;
    this.definitions = [...own, ...toolbox.tools.values()];
    this.finder = finderFor(this.definitions);
    this.deniedTooLate = deniedTooLate;
    this.#page = page;
  }

  /** Rejects if the request holds no valid conversation. `own` are the product's tools, which keep their names. */
  static async open(
    servers: Servers,
    request: TurnRequest,
    own: ToolDefinition[],
    options: TurnOptions,
  ): Promise<Turn> {
    const hosts = hostsOf(servers);
    const [files, budget] = [new Files(options.uploads), new RequestBudget()];
    const conversation = rebuilt(request?.messages, files, budget);
    const page: PageState = Object(request.casement ?? request);
    checkContext(page.modelContext);
    const { onError = (error, key) => hosts.get(key)?.report(error as CasementError) } = options;
    const calls = conversation.flatMap(({ parts }) => parts.filter(isToolPart));
    const attempt = Attempt.read(page.attempt);
    const [toolbox, started = []] = await Promise.all([
      Toolbox.open(servers, { ...options, onError, widgetTools: page.widgetTools }, { calls, attempt }),
      attempt?.endEarlier(hosts.values()),
    ]);
    for (const { name } of own) toolbox.tools.delete(name);
    if (files.problem) toolbox.report(files.problem);
    const { deniedTooLate, remarks } = await closeWhatWasLeft(conversation, toolbox);
    const lost = await lostOf(started, conversation);
    if (conversation.at(-1)?.role === "user") {
      const note = noteFor(conversation, page.modelContext, toolbox, budget, [
        ...remarks,
        ...lost.map(remarkOn),
      ]);
      return new Turn(conversation, toolbox, note, own, page);
    }
    // The middle of a reply has no place for a note, so all else waits for the user's next message.
    for (const call of lost) attempt?.warnBefore(call.name, remarkOn(call));
    return new Turn(conversation, toolbox, undefined, own, page, deniedTooLate);
  }

  hasTool = (name: string): boolean =>
    name === this.finder?.name || this.definitions.some((tool) => tool.name === name);

  takesQuestionsOf({ origin }: ServerTool): boolean {
    return listOf(this.#page.takesQuestions).some((key) => key === origin.server || key === "");
  }

  /** The calls of the last reply that the page has brought an answer for. Only the ledger lets one go on. */
  answered(): Answered[] {
    const answers = listOf<SealedAnswer>(this.#page.toolAnswers).slice(0, MOST_ANSWERS);
    const unused = new Map(answers.map((answer) => [answer?.requestState, answer]));
    return (this.conversation.at(-1)?.parts.filter(isToolPart) ?? []).flatMap((part): Answered[] => {
      const state = questionOf(part)?.requestState;
      const [tool, answer] = [this.toolbox.serverToolOf(part), state ? unused.get(state) : undefined];
      if (!state || !tool || !answer) return [];
      unused.delete(state);
      const secret = String(originOf(part)?.key);
      return [
        {
          part,
          tool,
          run: (signal) => tool.run({ input: part.input, signal, answer, keyFrom: "metadata", secret }),
        },
      ];
    });
  }

  get isAsking(): boolean {
    return !!this.conversation.at(-1)?.parts.filter(isToolPart).some(questionOf);
  }

  prepared(): Promise<ChatMessage[]> {
    return prepared(this.conversation, this.toolbox, this.hasTool);
  }

  /** What the model gets next. See `bound` for `stamps`. */
  async step(prompt: PromptMessage[], stamps: string[] = []): Promise<Step> {
    const tools = offered(this.definitions, this.finder, prompt);
    return { tools, ...(await bound(withinBudget(prompt, this.toolbox.resultCharacters), tools, stamps)) };
  }
}

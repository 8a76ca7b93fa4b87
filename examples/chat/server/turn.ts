// One request of a turn. The model's history comes from the store, and the reply goes there as it is made.
import {
  APICallError,
  generateId,
  isToolUIPart,
  type LanguageModel,
  readUIMessageStream,
  RetryError,
  streamText,
  toUIMessageStream,
  type UIMessageChunk,
} from "ai";
import { aiTurn, type AiTurn } from "casement/ai";
import { isWidgetCall, questionOf, toolOf, type ToolPart, widgetKeyOf } from "casement/remote";
import type { ServerHost } from "casement/server";
import { HTTPException } from "hono/http-exception";
import type { Message } from "../shared.js";
import type { TurnRequest } from "./requests.js";
import { type Reply, SHUT_DOWN } from "./running.js";
import type { ChatKey, Store } from "./store.js";

const INSTRUCTIONS =
  "You are a concise assistant. Some tools show the user a widget: do not repeat what it shows.";

const CUT_OFF = "The chat’s server stopped before it was whole.";

/** The whole error holds the request, and a provider's message may quote the key. */
function explain(thrown: unknown): string {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (!APICallError.isInstance(error)) return "The model could not answer.";
  const { statusCode: status } = error;
  if (status === 401 || status === 403) return "The model’s provider does not accept this chat’s key.";
  if (status === 429) return "The model’s provider is busy.";
  return status
    ? `The model’s provider answered with status ${status}.`
    : "The model’s provider cannot be reached.";
}

type Part = Message["parts"][number];

/** The page runs widgets' own tools, and has a say in the result of no other. */
function withOutput(part: Part & ToolPart, { output, errorText }: TurnRequest["answers"][number]): Part {
  if (!isWidgetCall(part) || (output ?? errorText) === undefined) return part;
  return {
    ...part,
    ...(errorText === undefined
      ? { state: "output-available", output }
      : { state: "output-error", errorText }),
  } as Part;
}

/** The stored reply with the page's answers in it, each only where the reply was waiting for one. */
function answered(reply: Message, answers: TurnRequest["answers"]): Message | undefined {
  const parts = reply.parts.map((part, at): Part => {
    const answer = answers.find((one) => one.at === at);
    if (!isToolUIPart(part) || answer?.toolCallId !== part.toolCallId) return part;
    const approved = answer.approval?.approved;
    const isAnswer =
      part.state === "approval-requested" &&
      part.approval.id === answer.approval?.id &&
      approved !== undefined;
    const responded = isAnswer
      ? { ...part, state: "approval-responded" as const, approval: { ...part.approval, approved } }
      : part;
    return (isAnswer ? approved : part.state === "input-available")
      ? withOutput(responded, answer)
      : responded;
  });
  const isNews = parts.some((part, at) => part !== reply.parts[at]);
  return isNews ? { ...reply, parts } : undefined;
}

/** A reply that failed goes on from its last tool call, so no tool runs again. */
function retried(reply: Message): Message | undefined {
  const lastCall = reply.parts.findLastIndex(isToolUIPart);
  // Casement's own part says what the model was told of the widgets.
  const parts = reply.parts.filter((part, at) => at <= lastCall || part.type === "custom");
  return reply.metadata?.error ? { ...reply, parts } : undefined;
}

function record(store: Store, chat: ChatKey, { said, replyId, answers }: TurnRequest): Message[] {
  const stored = store.messages(chat);
  const last = stored.at(-1);
  const news: Message[] = said.filter(({ id }) => !stored.some((known) => known.id === id));
  if (last?.role === "assistant" && last.id === replyId) {
    const asks = last.parts.filter(isToolUIPart).some(questionOf);
    // A user who types past a question leaves it, but what a widget did beside it has been done.
    const reply = answered(last, answers) ?? (said.length > 0 ? undefined : asks ? last : retried(last));
    if (reply) news.unshift({ ...reply, metadata: {} });
  }
  if (news.length === 0 && last?.role !== "user") {
    throw new HTTPException(409, { message: "This chat has moved on, perhaps in another tab." });
  }
  for (const message of news) store.saveMessage(chat, message);
  return store.messages(chat);
}

export interface Assistant {
  model: LanguageModel;
  /** The user must allow each of the model's calls. */
  asksFirst: boolean;
}

interface Turn extends Assistant {
  store: Store;
  chat: ChatKey;
  hosts: Record<string, ServerHost>;
  request: TurnRequest;
  signal: AbortSignal;
}

/** Any tab may have changed a widget last, so the stored context counts, and not that of the tab that asks. */
function storedContext(store: Store, chat: ChatKey, history: Message[]): object[] {
  const widgets = store.widgets(chat);
  const calls = history.flatMap(({ parts }) => parts.filter(isToolUIPart));
  return calls.flatMap((part) => {
    const key = widgetKeyOf(part);
    const context = widgets.get(key)?.context;
    return context ? [{ ...context, key, tool: toolOf(part).tool }] : [];
  });
}

/** Stores the reply whenever one of its calls moves on, so that a server which is killed forgets none. */
async function saveCalls(
  stream: ReadableStream<UIMessageChunk>,
  last: Message | undefined,
  save: (reply: Message) => void,
): Promise<void> {
  const message = last?.role === "assistant" ? structuredClone(last) : undefined;
  let saved = "";
  for await (const reply of readUIMessageStream<Message>({ stream, message })) {
    const states = reply.parts
      .filter(isToolUIPart)
      .map(({ state }) => state)
      .join();
    if (states !== saved) save(reply);
    saved = states;
  }
}

export async function runTurn({
  store,
  chat,
  model,
  asksFirst,
  hosts,
  request,
  signal,
}: Turn): Promise<Reply> {
  const history = record(store, chat, request);
  const generate = (turn: AiTurn) =>
    streamText({
      ...turn,
      model,
      instructions: INSTRUCTIONS,
      toolApproval: asksFirst ? () => "user-approval" : undefined,
      onError: ({ error }) => console.error(explain(error)),
    });
  const casement = { ...request.casement, modelContext: storedContext(store, chat, history) };
  const { stream, tools } = await aiTurn(hosts, { ...request, casement, messages: history }, generate, {
    signal,
    // The first turn starts the servers' processes.
    waitMs: 15_000,
    onError: (_, id) => console.warn(`The server ${id} is not available.`),
  });
  let error: string | undefined;
  let whole: Message | undefined;
  const save = (reply: Message, error?: string): void =>
    store.saveMessage(chat, { ...reply, metadata: { error } });
  const [forPages, forStore] = toUIMessageStream({
    stream,
    tools,
    originalMessages: history,
    generateMessageId: generateId,
    onError: (thrown) => (error ??= explain(thrown)),
    // A tool's error is in its server's own words, which help the user.
    redactToolErrors: false,
    onEnd: ({ responseMessage }) => void (whole = responseMessage),
  }).tee();
  const stored = saveCalls(forStore, history.at(-1), (reply) => save(reply, CUT_OFF))
    .then(() => whole && save(whole, signal.reason === SHUT_DOWN ? CUT_OFF : error))
    .catch(() => console.error("A reply could not be stored."));
  return { history, stream: forPages, stored };
}

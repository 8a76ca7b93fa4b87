// One open conversation: the wired chat, kept in step with the server's copy.
import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport, generateId, isToolUIPart } from "ai";
import { defaultStyles, type HostOptions } from "casement";
import { wireChat, type WiredChat } from "casement/chat";
import { dialog, localStore } from "casement/consent";
import { mcpUi, openai } from "casement/dialects";
import { isWidgetCall } from "casement/remote";
import type { Message, WidgetState } from "../shared.js";
import { loadChat, reach, saveWidget, stopTurn } from "./api.js";
import { Panel } from "./panel.js";
import { Tab } from "./tab.js";

export interface OpenChat {
  id: string;
  wired: WiredChat<Chat<Message>>;
  panel: Panel;
  tab: Tab;
  /** Settles with a turn that was under way when the chat opened, and that this page does not stream. */
  elsewhere?: Promise<void>;
  send(text: string): void;
  stop(): void;
  saved(key: string): WidgetState | undefined;
  save(key: string, state: WidgetState): Promise<unknown>;
  /** Takes the server's copy, unless a turn is under way here. */
  refresh(): Promise<void>;
}

/** The product's own servers. Three.js runs the code that the model writes, and the PDF viewer starts a worker from its own text. */
const FEATURES: Record<string, ("eval" | "data-scripts" | "blob-scripts")[]> = {
  budget: [],
  pdf: ["data-scripts", "blob-scripts"],
  scenes: ["eval"],
  monitor: [],
  cohorts: [],
  clock: [],
};

/** The product vouches for its own servers. For any other, the user decides. */
const trustIn = ({ key }: { key: string }): Partial<HostOptions> =>
  FEATURES[key]
    ? { policy: { features: FEATURES[key] } }
    : { consent: { ask: dialog(), store: localStore() } };

const sinceLastReply = (messages: Message[]): Message[] =>
  messages.slice(messages.findLastIndex(({ role }) => role !== "user") + 1);

/** The server has the history, so only what is new goes to it. */
function newsIn(messages: Message[]): object {
  const reply = messages.findLast(({ role }) => role === "assistant");
  const answers = reply?.parts.flatMap((part, at) => {
    if (!isToolUIPart(part)) return [];
    const { toolCallId, approval, output, errorText } = part;
    return [{ at, toolCallId, approval, ...(isWidgetCall(part) && { output, errorText }) }];
  });
  return { said: sinceLastReply(messages), replyId: reply?.id, answers };
}

export async function openChat(id: string, signal: AbortSignal, onTurn: () => void): Promise<OpenChat> {
  const first = await loadChat(id);
  signal.throwIfAborted();
  const tab = new Tab(id);
  tab.forgetSent(first.messages);
  tab.unsentToDraft();
  let { turnId } = first;
  let widgets = new Map(Object.entries(first.widgets));
  let saving: Promise<unknown> = Promise.resolve();

  function save(key: string, state: WidgetState): Promise<unknown> {
    widgets.set(key, { ...widgets.get(key), ...state });
    // In order, so that the last one stays.
    return (saving = saving.catch(() => {}).then(() => saveWidget(id, key, state)));
  }

  async function refresh(): Promise<void> {
    const { chat } = wired;
    const before = chat.messages;
    const stored = await loadChat(id, true);
    if (signal.aborted) return;
    tab.forgetSent(stored.messages);
    if (chat.messages !== before || wired.isBusy) return;
    widgets = new Map([...Object.entries(stored.widgets), ...widgets]);
    // What never reached the server stays, to be sent again.
    const unsent = sinceLastReply(before).filter(
      (message) => !stored.messages.some(({ id }) => id === message.id),
    );
    chat.messages = [...stored.messages, ...unsent];
    wired.sync();
    if (chat.lastMessage?.role === "assistant") chat.clearError();
  }

  const transport = new DefaultChatTransport<Message>({
    fetch: reach,
    async prepareSendMessagesRequest({ messages, body }) {
      tab.keep({ turnId: (turnId = generateId()) });
      // The model gets the widgets' context from the server's copy.
      await saving.catch(() => {});
      return { body: { ...body, id, turnId, ...newsIn(messages) } };
    },
    prepareReconnectToStreamRequest: () => ({ api: `/api/chats/${id}/turns/${turnId}` }),
  });

  function send(text: string): void {
    const message = { id: generateId(), text };
    tab.keep({ unsent: [...tab.kept.unsent, message] });
    void wired.chat.sendMessage({ id: message.id, role: "user", parts: [{ type: "text", text }] });
  }

  /** Leaving the page does not end a turn, so Stop says so itself. */
  function stop(): void {
    if (turnId) stopTurn(id, turnId).catch(() => {});
    void wired.chat.stop();
  }

  const panel = new Panel();
  const wired = wireChat(Chat<Message>, {
    hostInfo: { name: "Example chat", version: "1.0.0" },
    route: "/api/widgets",
    servers: trustIn,
    dialects: [openai, mcpUi],
    widgetTools: true,
    // A widget's own title is its tool's, such as "Get Budget Data". The server's name says more to a user.
    strings: { widgetFromServer: "{server}" },
    onRequestDisplayMode: (mode, widget) => mode !== "fullscreen" || panel.show(widget),
    context: { styles: defaultStyles, availableDisplayModes: ["inline", "fullscreen"] },
    viewState: {
      load: ({ key = "" }) => widgets.get(key)?.view,
      save: (view, { key = "" }) => save(key, { view }),
    },
    chat: {
      id,
      messages: first.messages,
      transport,
      // A server that is down has already failed the turn, and the page says so.
      onFinish: () => void refresh().then(onTurn, () => {}),
    },
  });
  signal.addEventListener("abort", () => void wired.close());

  // Only the tab that started a turn streams it, since that tab also runs the widget's tools that it calls.
  const canJoin = turnId && turnId === tab.kept.turnId && first.messages.at(-1)?.role === "user";
  if (canJoin)
    wired.chat
      .resumeStream()
      .then(refresh)
      .catch(() => {});
  const elsewhere = turnId && !canJoin ? refresh().catch(() => {}) : undefined;
  return { id, wired, panel, tab, elsewhere, send, stop, saved: (key) => widgets.get(key), save, refresh };
}

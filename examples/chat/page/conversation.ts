// One open conversation: the wired chat, kept in step with the server's copy.
import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport, isToolUIPart } from "ai";
import { defaultStyles, type HostOptions } from "casement";
import { wireChat, type WiredChat } from "casement/chat";
import { dialog, localStore } from "casement/consent";
import { mcpUi, openai } from "casement/dialects";
import { elicitForm } from "casement/elicit";
import { isWidgetCall, remoteClient } from "casement/remote";
import type { Message, ServerInfo, WidgetState } from "../shared.js";
import { loadChat, reach, saveWidget } from "./api.js";
import { Panel } from "./panel.js";

export interface OpenChat {
  id: string;
  wired: WiredChat<Chat<Message>>;
  panel: Panel;
  saved(key: string): WidgetState | undefined;
  save(key: string, state: WidgetState): Promise<unknown>;
  /** Takes the server's copy, unless a turn is under way here. */
  refresh(): Promise<void>;
}

/** Three.js runs the code that the model writes, and the PDF viewer starts a worker from its own text. */
const FEATURES: Record<string, ("eval" | "data-scripts")[]> = { scenes: ["eval"], pdf: ["data-scripts"] };

/** The product vouches for its own servers. For any other, the user decides. */
export function optionsFor({ id, name, isAdded }: ServerInfo): Partial<HostOptions> {
  const trust = isAdded
    ? { consent: { ask: dialog(), store: localStore() } }
    : { policy: { features: FEATURES[id] ?? [] } };
  return { server: { id, name }, client: remoteClient(`/api/widgets/${id}`), ...trust };
}

const sinceLastReply = (messages: Message[]): Message[] =>
  messages.slice(messages.findLastIndex(({ role }) => role !== "user") + 1);

/** The server has the history, so only what is new goes to it. */
const transport = new DefaultChatTransport<Message>({
  fetch: reach,
  prepareSendMessagesRequest({ id, messages, body }) {
    const reply = messages.at(-1)?.role === "assistant" ? messages.at(-1) : undefined;
    const answers = reply?.parts.flatMap((part, at) => {
      if (!isToolUIPart(part)) return [];
      const { toolCallId, approval, output, errorText } = part;
      return [{ at, toolCallId, approval, ...(isWidgetCall(part) && { output, errorText }) }];
    });
    return { body: { ...body, id, said: sinceLastReply(messages), replyId: reply?.id, answers } };
  },
});

export async function openChat(id: string, servers: ServerInfo[], onTurn: () => void): Promise<OpenChat> {
  const first = await loadChat(id);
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

  const panel = new Panel();
  const wired = wireChat(Chat<Message>, {
    hostInfo: { name: "Example chat", version: "1.0.0" },
    servers: Object.fromEntries(servers.map((server) => [server.id, optionsFor(server)])),
    dialects: [openai, mcpUi],
    onElicit: elicitForm,
    widgetTools: true,
    strings: { inPanel: "It is in the panel" },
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
  return { id, wired, panel, saved: (key) => widgets.get(key), save, refresh };
}

import {
  type AbstractChat,
  type ChatInit,
  type ChatTransport,
  DefaultChatTransport,
  lastAssistantMessageIsCompleteWithApprovalResponses,
  type UIMessage,
} from "ai";
import {
  isToolPart,
  stateOf,
  type ToolPart,
  type ToolState,
  toolOf,
  widgetKeyOf,
} from "../../shared/tool-part.js";
import type { Host, HostOptions } from "../../shared/types/host.js";
import type { WidgetMessage } from "../../shared/types/widget.js";
import { toUiMessage } from "../../shared/widget-message.js";
import type { ShownCall } from "../element/presenter.js";
import { standingOf } from "../remote/owner.js";
import { mayShow, shownCall, wholeResult } from "../remote/tool-part.js";
import { withoutLargeSeals } from "./seals.js";
import { Hosts } from "./hosts.js";
import { LiveCalls } from "./live-calls.js";
import type { ChatOfParts } from "./parts.js";
import { PlainChat } from "./plain-chat.js";
import { Questions } from "./questions.js";
import { WidgetCalls } from "./widget-calls.js";
import { isWorking, Queue, approvalsOf } from "./queue.js";

export interface WireOptions<Message extends UIMessage = UIMessage> extends HostOptions {
  /** For several servers: what differs for each key of `aiTools({ … })`. */
  servers?: Record<string, Partial<HostOptions>>;
  /** The options of the SDK's `Chat`, such as `id`, `messages` and `transport`. */
  chat?: ChatInit<Message>;
}

export interface WiredChat<Chat> extends ChatOfParts {
  readonly chat: Chat;
  /** The hosts that have started, by their keys. */
  readonly hosts: Record<string, Host | undefined>;
  /** A request is under way, or a widget is running one of its tools for the model. */
  readonly isBusy: boolean;
  /** How many messages wait for their turn. */
  readonly queued: number;
  /** What `host.mount` or the element needs to show a part's widget. Nothing, if it has none that may run. */
  callOf(part: ToolPart): Promise<(ShownCall & { host: Host; key: string }) | undefined>;
  /** Queues a turn as a widget's message does. `false` if too many are waiting. */
  sendFromWidget(message: WidgetMessage, name: string, circumstances?: { userActed: boolean }): boolean;
  /** Adds or replaces a server, or with no options removes it. */
  setServer(key: string, options?: Partial<HostOptions>): Promise<void>;
  /** Call it after you set `chat.messages`, so that questions in them are asked or taken back. */
  sync(): void;
  /** Stops the chat, and closes its hosts and widgets. */
  close(): Promise<void>;
}

/** Makes the SDK's chat and a host for each server, and joins them. `Chat` is your framework's class of that name. */
export function wireChat<Message extends UIMessage, Chat extends AbstractChat<Message>>(
  Chat: new (init: ChatInit<Message>) => Chat,
  { servers = { "": {} }, chat: init = {}, ...common }: WireOptions<Message>,
): WiredChat<Chat> {
  const listeners = new Set<() => void>();
  function changed(): void {
    questions.sync();
    for (const listener of listeners) listener();
  }
  const hosts = new Hosts(changed);
  const liveCalls = new LiveCalls();
  const inner: ChatTransport<Message> = init.transport ?? new DefaultChatTransport<Message>();
  const transport: ChatTransport<Message> = {
    resumeStreamIsReplay: inner.resumeStreamIsReplay,
    close: () => inner.close?.(),
    async reconnectToStream(request) {
      const stream = await inner.reconnectToStream(request);
      if (stream) liveCalls.beginReply(chat.messages);
      return stream;
    },
    async sendMessages(request) {
      liveCalls.beginReply(request.messages);
      changed();
      const widgetTools = await widgetCalls.offer(hosts.started());
      request.abortSignal?.throwIfAborted();
      const modelContext = hosts.started().flatMap(([, host]) => host.modelContext());
      const added = {
        modelContext,
        widgetTools,
        takesQuestions: hosts.keysWith("onElicit"),
        toolAnswers: questions.answers,
      };
      const messages = withoutLargeSeals(request.messages);
      return inner.sendMessages({ ...request, messages, body: { casement: added, ...request.body } });
    },
  };
  const chat = new Chat({
    ...init,
    transport,
    sendAutomaticallyWhen: (state) =>
      !questions.isOpen &&
      !widgetCalls.isDue &&
      (lastAssistantMessageIsCompleteWithApprovalResponses(state) ||
        (init.sendAutomaticallyWhen?.(state) ?? false)),
    onFinish(event) {
      liveCalls.endReply(event.messages);
      if (!event.isAbort && !event.isError && !event.isDisconnect) runWidgetCalls();
      // By then the SDK has started any request that goes on with the same turn.
      setTimeout(() => queue.advance());
      return init.onFinish?.(event);
    },
  });
  if (chat instanceof PlainChat) chat.onChange = changed;

  const plain = chat as unknown as AbstractChat<UIMessage>;
  const awaitsUser = (): boolean => questions.isOpen || approvalsOf(plain).length > 0;
  const widgetCalls = new WidgetCalls(plain);
  const isBusy = (): boolean => isWorking(plain) || widgetCalls.isRunning;
  const queue = new Queue(plain, { isBusy, awaitsUser }, changed);
  const questions = new Questions(
    plain,
    (part) => wired.hostOf(part).state,
    () => goOn(questions.answers.length > 0),
  );

  /** The page has done its part of the last reply, which goes on unless it waits for something else. */
  function goOn(isWanted: boolean): void {
    if (isWanted && !awaitsUser() && !isBusy()) plain.sendMessage().catch(() => {});
    queue.advance();
  }

  function runWidgetCalls(): void {
    if (!widgetCalls.isDue || widgetCalls.isRunning) return;
    // Another call may have been approved meanwhile.
    void widgetCalls
      .run(() => hosts.started())
      .then((isWanted) => (isWanted && widgetCalls.isDue ? runWidgetCalls() : goOn(isWanted)));
    changed();
  }

  const { sendMessage, addToolApprovalResponse, stop } = plain;
  plain.stop = () => {
    queue.holdWidgets();
    questions.withdraw();
    widgetCalls.stop();
    queue.advance();
    return stop();
  };
  plain.sendMessage = (message, options) => {
    if (message)
      return message.messageId === undefined
        ? queue.add([message, options], "user")
        : sendMessage(message, options);
    // Left alone, the SDK would go on from any earlier approval that was stopped.
    const fromLast = { messageId: chat.lastMessage?.id, ...options };
    return sendMessage(undefined, fromLast);
  };
  // An answer to a question that was passed over would start a request for the wrong message.
  plain.addToolApprovalResponse = async (answer) => {
    if (!approvalsOf(plain).includes(answer.id)) return;
    await addToolApprovalResponse(answer);
    if (!isWorking(plain)) runWidgetCalls();
  };

  function isOver(part: ToolPart): boolean {
    const isEarlier = ({ parts }: UIMessage): boolean =>
      parts.filter(isToolPart).some((other) => other === part);
    const awaitsAnswer = (part.state.startsWith("approval-") || questions.isLive(part)) && awaitsUser();
    return (!isBusy() && !awaitsAnswer) || chat.messages.slice(0, -1).some(isEarlier);
  }

  const wired: WiredChat<Chat> = {
    chat,
    get hosts() {
      return Object.fromEntries(hosts.started());
    },
    get isBusy() {
      return isBusy();
    },
    get queued() {
      return queue.size;
    },
    hostOf(part) {
      const keyed = hosts.get(toolOf(part).server ?? "");
      return { state: keyed ?? hosts.get(""), isChosen: !!keyed };
    },
    stateOf: (part): ToolState =>
      stateOf(part, false) !== stateOf(part, true) && isOver(part) ? "stopped" : stateOf(part, false),
    isRestored: (part) => !liveCalls.has(part),
    placeOf: (part) => questions.placeOf(part),
    answer: (response) => plain.addToolApprovalResponse(response),
    subscribe: (listener) => (listeners.add(listener), () => void listeners.delete(listener)),
    async callOf(part) {
      const { state: { host } = {}, isChosen } = wired.hostOf(part);
      if (!host) return undefined;
      const [standing, result] = await Promise.all([
        standingOf(part, host, isChosen),
        wholeResult(part, host),
      ]);
      const state = wired.stateOf(part);
      const isShown = mayShow(part, state, standing, result) && (!part.approval || part.approval.approved);
      if (!isShown) return undefined;
      const restored = wired.isRestored(part);
      return { host, key: widgetKeyOf(part), restored, ...shownCall(part, state, standing, result) };
    },
    sendFromWidget(message, name, circumstances) {
      const sender = circumstances?.userActed ? "clicked" : "unprompted";
      if (!queue.hasRoomFor(sender)) return false;
      queue.add([toUiMessage(message, name)], sender).catch(() => {});
      return true;
    },
    setServer(key, own) {
      const options = { ...common, ...own };
      const onMessage: HostOptions["onMessage"] = async (message, widget, circumstances) =>
        (await options.onMessage?.(message, widget, circumstances)) !== false &&
        wired.sendFromWidget(message, widget.server?.name ?? widget.title, circumstances);
      return hosts.set(key, own && { ...options, onMessage });
    },
    sync: () => queue.advance(),
    async close() {
      queue.clear();
      widgetCalls.stop();
      await Promise.all([stop(), hosts.close()]);
    },
  };
  for (const [key, own] of Object.entries(servers)) void wired.setServer(key, own);
  return wired;
}

import { WARM } from "../../shared/route.js";
import {
  isToolPart,
  lastWidgetCalls,
  stateOf,
  type ToolPart,
  toolOf,
  widgetKeyOf,
} from "../../shared/tool-part.js";
import type { OnElicit } from "../../shared/types/elicit.js";
import type { Host, HostOptions } from "../../shared/types/host.js";
import type { WidgetMessage } from "../../shared/types/widget.js";
import { toUiMessage } from "../../shared/widget-message.js";
import type { ShownCall } from "../element/presenter.js";
import { loadCoreAhead } from "../lazy/host.js";
import type { Account } from "../remote/account.js";
import { placementOf } from "../remote/owner.js";
import { mayShow, shownCall, wholeResult } from "../remote/tool-part.js";
import { mayWarm, standBy } from "../warm/standby.js";
import type { WarmHost } from "../warm/warming.js";
import { Asking } from "./asking.js";
import { Driver } from "./driver.js";
import { Hosts } from "./hosts.js";
import {
  answersOf,
  awaitsTask,
  hasRoom,
  isOpenQuestion,
  isWorking,
  lastCalls,
  mayFinish,
} from "./machine.js";
import type { ChatOfParts } from "./parts.js";
import { type ListedServer, type Route, RouteServers } from "./route.js";
import type { ChatClass, ChatInit } from "./sdk.js";
import { WidgetTools } from "./widget-tools.js";

type Own = Partial<HostOptions>;

/** `Init` is the options of the SDK's `Chat`. */
export interface WireOptions<Init = object> extends HostOptions {
  /** Where `handle` of `createHosts` is. The page learns the user's servers from it. */
  route?: Route;
  /** What differs for each server, by its key. With `route` it may be a function of each listed server. */
  servers?: Record<string, Own> | ((server: ListedServer) => Own);
  /** The options of the SDK's `Chat`, such as `id`, `messages` and `transport`. */
  chat?: Init;
}

export interface WiredChat<Chat> extends ChatOfParts {
  readonly chat: Chat;
  /** The hosts that have started, by their keys. */
  readonly hosts: Record<string, Host | undefined>;
  /** A request or a task is under way, or a widget is running one of its tools for the model. */
  readonly isBusy: boolean;
  /** How many messages wait for their turn. */
  readonly queued: number;
  /** What `host.mount` or the element needs to show a part's widget. Nothing, if it has none that may run. */
  callOf(part: ToolPart): Promise<(ShownCall & { host: Host; key: string }) | undefined>;
  /** Queues a turn as a widget's message does. `false` if too many are waiting, or the chat is closed. */
  sendFromWidget(message: WidgetMessage, name: string, circumstances?: { userActed: boolean }): boolean;
  /** Changes the context of every server's widgets, such as the theme. */
  setContext: Host["setContext"];
  /** The user's sign-in to the server of that key. Nothing, until `route` has listed it. */
  accountOf(key: string): Account | undefined;
  /** Adds or replaces a server, or with no options removes it. */
  setServer(key: string, options?: Own): Promise<void>;
  /** Asks `route` for the user's servers again. */
  listServers(): Promise<void>;
  /** Call it after you set `chat.messages`, so that questions in them are asked or taken back. */
  sync(): void;
  /** Stops the chat, and closes its hosts and widgets. */
  close(): Promise<void>;
}

/** A wired chat that does nothing until `start`. `suspend` closes its hosts, and both can be repeated. */
export interface Wiring<Chat> {
  wired: WiredChat<Chat>;
  start(): void;
  suspend(): Promise<void>;
}

const importForm = () => import("../elicit/ask.js");
/** The form is downloaded with the first reply, or a saved chat's question. */
const readyForm: OnElicit = async (request, context) => (await importForm()).elicitForm(request, context);

/** `init` gives the options of the SDK's chat as they are now. */
export function createWiring<Chat>(
  Chat: new (init: never) => Chat,
  { route, servers, ...common }: Omit<WireOptions, "chat">,
  init: () => object,
): Wiring<Chat> {
  const listeners = new Set<() => void>();
  /** The keys of all the calls that the chat has had, so that one which was edited away can be told. */
  const everShown = new Set<string | undefined>();
  const hosts = new Hosts(changed);
  const widgetTools = new WidgetTools(() => hosts.started());
  const asking = new Asking(
    (part) => wired.hostOf(part).state,
    (state, answer) => driver.dispatch({ type: "question", state, answer }),
    (part) => driver.liveCalls.has(part),
  );
  const driver = new Driver(Chat as unknown as ChatClass, {
    init: init as () => ChatInit,
    pageState,
    callWidget: (part, signal) => widgetTools.call(part, signal),
    outcomeOf: (part) => widgetTools.outcomeOf(part),
    onStop: () => lastCalls(chat.messages).forEach((part) => asking.withdraw(part)),
    onChange: changed,
    // No sooner, since a browser remembers an import that failed, as one does offline.
    onReply: () => void (listed && !common.onElicit && mayWarm(common) && importForm().catch(() => {})),
  });
  const { chat } = driver;
  const listed = route === undefined ? undefined : new RouteServers(() => route, onListed, changed);
  const calls = (): ToolPart[] => chat.messages.flatMap(({ parts }) => parts.filter(isToolPart));

  function changed(): void {
    const { state } = driver;
    const isAsking = state.isStarted && state.requests === 0;
    asking.show(isAsking ? lastCalls(chat.messages).filter((part) => isOpenQuestion(state, part)) : []);
    if (state.isStarted && chat.status !== "streaming") {
      for (const part of calls()) everShown.add(widgetKeyOf(part));
      listed?.expect(calls().flatMap((part) => toolOf(part).server ?? []));
    }
    if (state.requests > 0) for (const [, host] of hosts.started()) (host as WarmHost)[WARM]?.();
    for (const listener of listeners) listener();
  }

  /** A saved chat's widgets need not wait for the list of servers, nor for the page to draw their parts. */
  function startSavedWidgets(): void {
    const saved = lastWidgetCalls(chat.messages);
    if (saved.length === 0 || !mayWarm(common)) return;
    if (listed?.pending) listed.readEarly(saved);
    standBy(common);
    loadCoreAhead(common).catch(() => {});
  }

  function onListed(key: string, server: ListedServer | undefined, user: string): void {
    if (!server || !listed) return void wired.setServer(key);
    const own = typeof servers === "function" ? servers(server) : servers?.[key];
    const usual = {
      server: { id: server.id, name: server.name },
      user,
      onElicit: common.onElicit ?? readyForm,
    };
    void wired.setServer(key, { ...usual, client: listed.clientOf(key), ...own });
  }

  async function pageState(): Promise<object> {
    const tools = await widgetTools.offer();
    const present = new Set<string | undefined>(calls().map(widgetKeyOf));
    const modelContext = hosts.started().flatMap(([, host]) => host.modelContext());
    return {
      modelContext: modelContext.filter(({ key }) => present.has(key) || !everShown.has(key)),
      widgetTools: tools,
      takesQuestions: listed ? [""] : hosts.keysWith("onElicit"),
      toolAnswers: answersOf(driver.state, chat.messages),
    };
  }

  function isOver(part: ToolPart): boolean {
    const isEarlier = chat.messages.slice(0, -1).some(({ parts }) => parts.includes(part));
    return isEarlier || !mayFinish(driver.state, chat.messages, part);
  }

  const wired: WiredChat<Chat> = {
    chat: chat as Chat,
    get hosts() {
      return Object.fromEntries(hosts.started());
    },
    get isBusy() {
      if (chat.status === "submitted" || chat.status === "streaming") return true;
      return isWorking(driver.state) || awaitsTask(driver.state, chat.messages);
    },
    get queued() {
      return driver.state.queue.length;
    },
    hostOf(part) {
      const { server } = toolOf(part);
      const keyed = hosts.get(server ?? "");
      return {
        state: keyed ?? hosts.get("") ?? (server === undefined ? undefined : listed?.pending),
        isChosen: !!keyed,
      };
    },
    stateOf: (part) => stateOf(part, stateOf(part, false) !== stateOf(part, true) && isOver(part)),
    isRestored: (part) => !driver.liveCalls.has(part),
    placeOf: (part) => asking.placeOf(part),
    answer: (response) => chat.addToolApprovalResponse(response),
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    async callOf(part) {
      const { state: { host } = {}, isChosen } = wired.hostOf(part);
      if (!host) return undefined;
      const [placement, result] = await Promise.all([
        placementOf(part, host, isChosen),
        wholeResult(part, host),
      ]);
      const state = wired.stateOf(part);
      if (!mayShow(part, state, placement, result) || (part.approval && !part.approval.approved))
        return undefined;
      return {
        host,
        key: widgetKeyOf(part),
        restored: wired.isRestored(part),
        ...shownCall(part, state, placement, result),
      };
    },
    sendFromWidget(message, name, circumstances) {
      const sender = circumstances?.userActed ? "clicked" : "unprompted";
      if (!driver.state.isStarted || !hasRoom(driver.state, sender)) return false;
      driver.enqueue(toUiMessage(message, name), sender).catch(() => {});
      return true;
    },
    setContext: (changes) => hosts.setContext(changes),
    accountOf: (key) => Object(hosts.get(key)?.options?.client).account,
    setServer(key, own) {
      const options = { ...common, ...own };
      const onMessage: HostOptions["onMessage"] = async (message, widget, circumstances) =>
        (await options.onMessage?.(message, widget, circumstances)) !== false &&
        wired.sendFromWidget(message, widget.server?.name ?? widget.title, circumstances);
      return hosts.set(key, own && { ...options, onMessage });
    },
    listServers: async () => listed?.load(),
    sync: () => driver.dispatch(),
    close: async () => void (await Promise.all([driver.close(), hosts.run(false)])),
  };
  // `PlainChat` has no other way to tell of its changes.
  if ("onChange" in chat) chat.onChange = changed;
  if (!listed) for (const [key, own] of Object.entries(servers ?? { "": {} })) void wired.setServer(key, own);

  return {
    wired,
    start() {
      // A page that is rendered on a server starts its hosts in the browser.
      if (typeof document !== "undefined") {
        void hosts.run(true);
        void listed?.load();
        startSavedWidgets();
      }
      driver.dispatch({ type: "start" });
    },
    suspend() {
      driver.dispatch({ type: "suspend" });
      return hosts.run(false);
    },
  };
}

/** Makes the SDK's chat and a host for each server, and joins them. `Chat` is your framework's class of that name. */
export function wireChat<Init extends object, Chat>(
  Chat: new (init: Init) => Chat,
  { chat: init, ...options }: WireOptions<NoInfer<Init>>,
): WiredChat<Chat> {
  const { wired, start } = createWiring(Chat, options, () => init ?? {});
  start();
  return wired;
}

// Carries out what the machine says, on a subclass of the SDK's chat. Only this starts a request by itself.
import { isToolPart, isWidgetCall, questionOf, type ToolPart } from "../../shared/tool-part.js";
import { CutOff } from "./cut-off.js";
import { LiveCalls } from "./live-calls.js";
import {
  type Action,
  awaitsTask,
  type End,
  type Event,
  initial,
  lastCalls,
  next,
  reduce,
  type Sender,
  type State,
} from "./machine.js";
import type { ChatClass, ChatInit, Message, RequestOptions, SdkChat, Transport } from "./sdk.js";
import { withoutEarlierSeals } from "./seals.js";

interface Sending {
  message: object;
  options?: RequestOptions;
  /** The first message of the conversation that it was meant for. */
  startId?: string;
  settle(turn?: Promise<void>): void;
}

/** What the driver needs of the rest of a wired chat. */
export interface Surroundings {
  /** The product's options for the chat, as they are now. */
  init(): ChatInit;
  /** The member `casement` of a request's body. */
  pageState(): Promise<object>;
  /** Runs a widget's tool, once. */
  callWidget(part: ToolPart, signal: AbortSignal): Promise<void>;
  /** The members that a call's part gained when it ran, if it has. */
  outcomeOf(part: ToolPart): object | undefined;
  /** A reply has begun to come. */
  onReply(): void;
  onStop(): void;
  onChange(): void;
}

export class Driver {
  readonly chat: SdkChat;
  readonly liveCalls = new LiveCalls();
  state: State<Sending> = initial();
  #around: Surroundings;
  /** The SDK's own methods, which the subclass stands in front of. */
  #sdk!: SdkChat;
  /** The headers and body of the user's last turn. Whatever goes on from it has them too. */
  #options?: RequestOptions;
  #end: End = "broken";
  #cutOff = new CutOff();
  #calling?: AbortController;
  #isAdvancing = false;
  #isClosed = false;

  constructor(Chat: ChatClass, around: Surroundings) {
    this.#around = around;
    const methodsFor = (sdk: SdkChat): Partial<SdkChat> => this.#methodsFor(sdk);
    class Wired extends Chat {
      constructor(init: ChatInit) {
        super(init);
        // The SDK's methods are fields, so this is how a subclass overrides them.
        Object.assign(this, methodsFor({ ...this }));
      }
    }
    this.chat = new Wired({
      ...around.init(),
      transport: this.#transport(Chat),
      sendAutomaticallyWhen: undefined,
      // A component gives new handlers in each render.
      onToolCall: (event) => around.init().onToolCall?.(event),
      onData: (part) => around.init().onData?.(part),
      onError: (error) => around.init().onError?.(error),
      onFinish: (event) => {
        if (event.isDisconnect) this.#end = "disconnected";
        else this.#end = event.isAbort || event.isError ? "broken" : "whole";
        this.#cutOff.end(event.messages, this.#end === "whole");
        this.liveCalls.endReply(event.messages);
        return around.init().onFinish?.(event);
      },
    });
  }

  dispatch(event?: Event<Sending>): void {
    if (event) this.state = reduce(this.state, event);
    if (this.#isAdvancing) return;
    this.#isAdvancing = true;
    try {
      this.#catchUp();
      const action = next(this.state, this.chat.messages, !!this.#around.init().sendAutomaticallyWhen);
      if (action) this.#carryOut(action);
    } finally {
      this.#isAdvancing = false;
    }
    this.#around.onChange();
  }

  /** Settles as `sendMessage` does, when its turn is over. */
  enqueue(message: object, sender: Sender, options?: RequestOptions): Promise<void> {
    if (this.#isClosed) return Promise.resolve();
    return new Promise((settle) => {
      const sending = { message, options, startId: this.chat.messages[0]?.id, settle };
      const isBehindTask = awaitsTask(this.state, this.chat.messages);
      this.dispatch({ type: "queue", waiting: { sending, sender }, isBehindTask });
    });
  }

  /** Ends what is under way or waits. A question stays open, for the next page. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.dispatch({ type: "suspend" });
    this.#discard(() => true);
    this.#calling?.abort();
    await this.#sdk.stop();
  }

  #methodsFor(sdk: SdkChat): Partial<SdkChat> {
    this.#sdk = sdk;
    const keep = (options?: RequestOptions): void => void (this.#options = options ?? this.#options);
    const addToolOutput: SdkChat["addToolOutput"] = async (output) => {
      keep(output.options);
      await sdk.addToolOutput(output);
      this.dispatch({ type: "output" });
    };
    return {
      sendMessage: (message, options) => {
        if (message && message.messageId === undefined) return this.enqueue(message, "user", options);
        keep(options);
        return message ? this.#request(() => sdk.sendMessage(message, options)) : this.#goOn();
      },
      regenerate: (options) => {
        const { messageId: _messageId, ...own } = options ?? {};
        keep(Object.keys(own).length > 0 ? own : undefined);
        return this.#request(() => sdk.regenerate(options));
      },
      resumeStream: (options) => this.#request(() => sdk.resumeStream(options)),
      addToolApprovalResponse: async (response) => {
        // An answer to one that was passed over would start a request for the wrong message.
        const isOpen = ({ state, approval }: ToolPart): boolean =>
          state === "approval-requested" && approval?.id === response.id;
        if (!lastCalls(this.chat.messages).some(isOpen)) return;
        keep(response.options);
        this.dispatch({ type: "approval" });
        await sdk.addToolApprovalResponse(response);
        this.dispatch();
      },
      addToolOutput,
      addToolResult: addToolOutput,
      stop: () => {
        this.#around.onStop();
        this.#calling?.abort();
        const questions = lastCalls(this.chat.messages).flatMap(
          (part) => questionOf(part)?.requestState ?? [],
        );
        this.dispatch({ type: "stop", questions });
        return sdk.stop();
      },
    };
  }

  #transport(Chat: ChatClass): Transport {
    // A chat with no options has the SDK's default.
    const usual: Transport = this.#around.init().transport ?? Reflect.get(new Chat({}), "transport");
    const inner = (): Transport => this.#around.init().transport ?? usual;
    return {
      resumeStreamIsReplay: usual.resumeStreamIsReplay,
      close: () => inner().close?.(),
      reconnectToStream: async (request) => {
        const stream = await inner().reconnectToStream(request);
        if (stream) this.liveCalls.beginReply(this.chat.messages);
        return stream;
      },
      sendMessages: async (request) => {
        // The SDK's Stop misses an edit or a regeneration whose request it has yet to make.
        if (this.state.isPaused) void this.#sdk.stop();
        this.liveCalls.beginReply(request.messages);
        this.#around.onChange();
        const attempt = this.#cutOff.attemptAt(request.chatId, request.messages);
        const casement = { ...(await this.#around.pageState()), attempt };
        request.abortSignal?.throwIfAborted();
        const messages = withoutEarlierSeals(request.messages);
        const reply = await inner().sendMessages({
          ...request,
          messages,
          body: { casement, ...request.body },
        });
        this.#around.onReply();
        return reply;
      },
    };
  }

  #discard(isGone: (sending: Sending) => boolean): void {
    const waiting = this.state.queue.filter(({ sending }) => isGone(sending));
    if (waiting.length > 0) this.state = reduce(this.state, { type: "discard", waiting });
    for (const { sending } of waiting) sending.settle();
  }

  /** The product may have put other messages in the chat, such as its server's older copy. */
  #catchUp(): void {
    this.#discard(({ startId }) => startId !== undefined && startId !== this.chat.messages[0]?.id);
    if (this.state.requests > 0) return;
    for (const part of lastCalls(this.chat.messages).filter(isWidgetCall)) {
      const outcome = part.state.startsWith("output-") ? undefined : this.#around.outcomeOf(part);
      if (outcome) this.#complete(part, outcome);
    }
  }

  /** By identity, since `addToolOutput` would take the first call with that id in any message. */
  #complete(part: ToolPart, outcome: object): void {
    const { messages } = this.chat;
    const last = messages.at(-1) as Message;
    const parts = last.parts.map((other) =>
      isToolPart(other) && other === part ? { ...other, ...outcome } : other,
    );
    this.chat.messages = messages.with(-1, { ...last, parts });
  }

  #carryOut(action: Action<Sending>): void {
    if (action.type === "send") {
      const { sending, sender } = action.waiting;
      if (sender === "user") this.#options = sending.options;
      this.dispatch({ type: "dequeue", waiting: action.waiting });
      sending.settle(this.#request(() => this.#sdk.sendMessage(sending.message, this.#options)));
    } else if (action.type === "go-on") {
      // The chat's own `error` has the cause.
      this.#goOn().catch(() => {});
    } else {
      this.dispatch({ type: action.type });
      const work = action.type === "calls" ? this.#call(action.calls) : this.#decide();
      const end = (goesOn: boolean): void => this.dispatch({ type: "worked", goesOn });
      work.then(end, (error) => {
        end(false);
        reportError(error);
      });
    }
  }

  async #request(send: () => Promise<void>): Promise<void> {
    this.#end = "broken";
    // Now, since the SDK drops a reply that it regenerates.
    this.#cutOff.readSaved(this.chat.messages);
    this.dispatch({ type: "request" });
    try {
      await send();
    } finally {
      this.dispatch({ type: "requested", end: this.#end });
    }
  }

  /** Left alone, the SDK would go on from any earlier approval that was stopped. */
  #goOn(): Promise<void> {
    const messageId = this.chat.messages.at(-1)?.id;
    return this.#request(() => this.#sdk.sendMessage(undefined, { messageId, ...this.#options }));
  }

  async #decide(): Promise<boolean> {
    return !!(await this.#around.init().sendAutomaticallyWhen?.({ messages: this.chat.messages }));
  }

  /** In their order. `#catchUp` puts each outcome in its part. */
  async #call(calls: ToolPart[]): Promise<boolean> {
    const { signal } = (this.#calling = new AbortController());
    for (const part of calls) {
      await this.#around.callWidget(part, signal);
      if (signal.aborted) return false;
      this.dispatch();
    }
    return true;
  }
}

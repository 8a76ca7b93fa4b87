import { AbstractChat, type ChatInit, type ChatState, type UIMessage } from "ai";

/** The SDK's chat for a page with no framework. `wireChat`'s `subscribe` tells of its changes. */
export class PlainChat<Message extends UIMessage = UIMessage> extends AbstractChat<Message> {
  onChange: (() => void) | undefined = undefined;

  constructor({ messages = [], ...init }: ChatInit<Message>) {
    const plain: ChatState<Message> = {
      status: "ready",
      error: undefined,
      messages,
      pushMessage: (message) => (state.messages = [...state.messages, state.snapshot(message)]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (at, message) => (state.messages = state.messages.with(at, state.snapshot(message))),
      snapshot: (value) => structuredClone(value),
    };
    const state = new Proxy(plain, {
      set: (target, key, value) => {
        queueMicrotask(() => this.onChange?.());
        return Reflect.set(target, key, value);
      },
    });
    super({ ...init, state });
  }
}

// Tools' questions in a chat. Each stands in its tool part, and its answer goes with the next request.
// No answer is ever put in a message, so none is stored or given to the model.
import type { AbstractChat, UIMessage } from "ai";
import { warn } from "../../shared/options.js";
import { isToolPart, questionOf, type ToolPart, toolOf } from "../../shared/tool-part.js";
import type { SealedAnswer, SealedQuestion } from "../../shared/types/elicit.js";
import type { RemoteClient } from "../remote/client.js";
import { isOthers } from "../remote/tool-part.js";
import type { HostState } from "./hosts.js";
import { isWorking } from "./queue.js";

interface Asked {
  question: SealedQuestion;
  place?: HTMLElement;
  /** Set once the user is being asked. */
  asking?: { stop: AbortController; withdraw(): void };
  answer?: SealedAnswer;
  isOver?: boolean;
}

export class Questions {
  #chat: AbstractChat<UIMessage>;
  #hostOf: (part: ToolPart) => HostState | undefined;
  #onSettled: () => void;
  /** By each one's `requestState`. */
  #asked = new Map<string, Asked>();

  constructor(
    chat: AbstractChat<UIMessage>,
    hostOf: (part: ToolPart) => HostState | undefined,
    onSettled: () => void,
  ) {
    [this.#chat, this.#hostOf, this.#onSettled] = [chat, hostOf, onSettled];
  }

  #of(part: ToolPart): Asked | undefined {
    const question = questionOf(part);
    if (question && !this.#asked.has(question.requestState))
      this.#asked.set(question.requestState, { question });
    return question && this.#asked.get(question.requestState);
  }

  #current(): [ToolPart, Asked][] {
    return (this.#chat.lastMessage?.parts.filter(isToolPart) ?? []).flatMap((part): [ToolPart, Asked][] => {
      const asked = this.#of(part);
      return asked ? [[part, asked]] : [];
    });
  }

  /** Some question of the last message is still to be answered. */
  get isOpen(): boolean {
    return this.#current().some(([, { answer, isOver }]) => !answer && !isOver);
  }

  get answers(): SealedAnswer[] {
    return this.#current().flatMap(([, { answer }]) => answer ?? []);
  }

  isLive(part: ToolPart): boolean {
    const asked = this.#of(part);
    return !!asked && !asked.isOver;
  }

  placeOf(part: ToolPart): HTMLElement | undefined {
    const asked = typeof document === "undefined" ? undefined : this.#of(part);
    return asked && (asked.place ??= document.createElement("div"));
  }

  /** Asks what is new, and takes back what the chat has left behind. */
  sync(): void {
    const current = this.#current();
    for (const [state, asked] of this.#asked) {
      if (current.some(([, other]) => other === asked)) continue;
      asked.asking?.stop.abort();
      this.#asked.delete(state);
    }
    if (!isWorking(this.#chat)) for (const [part, asked] of current) this.#ask(part, asked);
  }

  #ask(part: ToolPart, asked: Asked): void {
    const { host, options } = this.#hostOf(part) ?? {};
    if (!host || asked.asking || asked.isOver) return;
    const client = options?.client as Partial<RemoteClient> | undefined;
    const stop = new AbortController();
    asked.asking = { stop, withdraw: () => client?.withdraw?.(asked.question) };
    const ask = async (): Promise<SealedAnswer | undefined> => {
      const reasons = await Promise.all([client?.isOver?.(asked.question), isOthers(part, host)]);
      asked.isOver ||= reasons.includes(true);
      const options = { tool: toolOf(part).tool, signal: stop.signal, container: this.placeOf(part) };
      return asked.isOver ? undefined : host.elicit(asked.question, options);
    };
    ask()
      .then(
        (answer) => (asked.answer = answer),
        (error) => {
          // A host that is replaced leaves its question to the next.
          if (this.#hostOf(part)?.host !== host) return void (asked.asking = undefined);
          asked.isOver = true;
          if (!stop.signal.aborted) (options?.onDiagnostic ?? warn)(error, undefined);
        },
      )
      .finally(this.#onSettled);
  }

  /** The user has stopped the turn. */
  withdraw(): void {
    for (const [, asked] of this.#current()) {
      if (!asked.isOver) asked.asking?.withdraw();
      asked.asking?.stop.abort();
      Object.assign(asked, { isOver: true, answer: undefined });
    }
  }
}

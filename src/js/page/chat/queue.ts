import type { AbstractChat, UIMessage } from "ai";
import { isToolPart } from "../../shared/tool-part.js";

type Chat = AbstractChat<UIMessage>;
type Sending = Parameters<Chat["sendMessage"]>;

const MOST_FROM_WIDGETS = 20;

/** How the last reply stands. */
interface Turn {
  isBusy(): boolean;
  awaitsUser(): boolean;
}

interface Waiting {
  sending: Sending;
  isFromWidget: boolean;
  /** The first message of the conversation that it was meant for. */
  startId: string | undefined;
  settle(turn?: Promise<void>): void;
}

export const isWorking = ({ status }: Chat): boolean => status === "submitted" || status === "streaming";

export const approvalsOf = ({ lastMessage }: Chat): (string | undefined)[] =>
  (lastMessage?.parts.filter(isToolPart) ?? []).flatMap((part) =>
    part.state === "approval-requested" ? [part.approval?.id] : [],
  );

/** Starts one turn at a time. Only the user may pass over a question, so widgets' messages wait for its answer. */
export class Queue {
  #chat: Chat;
  #send: Chat["sendMessage"];
  #turn: Turn;
  #onChange: () => void;
  #waiting: Waiting[] = [];
  #isSending = false;

  constructor(chat: Chat, turn: Turn, onChange: () => void) {
    this.#turn = turn;
    this.#chat = chat;
    this.#send = chat.sendMessage;
    this.#onChange = onChange;
  }

  get size(): number {
    return this.#waiting.length;
  }

  get isFull(): boolean {
    return this.#waiting.filter(({ isFromWidget }) => isFromWidget).length >= MOST_FROM_WIDGETS;
  }

  /** Settles as `sendMessage` does, when its turn is over. */
  add(sending: Sending, isFromWidget: boolean): Promise<void> {
    return new Promise((settle) => {
      this.#waiting.push({ sending, isFromWidget, startId: this.#chat.messages[0]?.id, settle });
      this.advance();
    });
  }

  clear(isWanted: (waiting: Waiting) => boolean = () => false): void {
    for (const waiting of this.#waiting) if (!isWanted(waiting)) waiting.settle();
    this.#waiting = this.#waiting.filter(isWanted);
  }

  advance(): void {
    const chat = this.#chat;
    this.clear(({ startId }) => startId === undefined || startId === chat.messages[0]?.id);
    const isHeld = this.#turn.awaitsUser() && this.#waiting.every(({ isFromWidget }) => isFromWidget);
    const next = this.#isSending || this.#turn.isBusy() || isHeld ? undefined : this.#waiting.shift();
    if (next) {
      this.#isSending = true;
      next.settle(this.#send(...next.sending).finally(() => ((this.#isSending = false), this.advance())));
    }
    this.#onChange();
  }
}

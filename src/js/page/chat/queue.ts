import type { AbstractChat, UIMessage } from "ai";
import { isToolPart } from "../../shared/tool-part.js";

type Chat = AbstractChat<UIMessage>;
type Sending = Parameters<Chat["sendMessage"]>;

const MOST_FROM_WIDGETS = 20;
/** Each turn costs a request to the model, and can open another widget that speaks. */
const MOST_UNPROMPTED_TURNS = 3;

/** "clicked" is a widget's message with the user's click or key press behind it. */
export type Sender = "user" | "clicked" | "unprompted";

/** How the last reply stands. */
interface Turn {
  isBusy(): boolean;
  awaitsUser(): boolean;
}

interface Waiting {
  sending: Sending;
  sender: Sender;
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
  #unpromptedLeft = MOST_UNPROMPTED_TURNS;

  constructor(chat: Chat, turn: Turn, onChange: () => void) {
    this.#turn = turn;
    this.#chat = chat;
    this.#send = chat.sendMessage;
    this.#onChange = onChange;
  }

  get size(): number {
    return this.#waiting.length;
  }

  /** A timer that has filled the queue leaves room for a message that the user asked for. */
  hasRoomFor(sender: Sender): boolean {
    return this.#waiting.filter((waiting) => waiting.sender === sender).length < MOST_FROM_WIDGETS;
  }

  /** After Stop, what widgets have sent waits for the user's next turn. */
  holdWidgets(): void {
    this.#unpromptedLeft = 0;
    for (const waiting of this.#waiting) if (waiting.sender === "clicked") waiting.sender = "unprompted";
  }

  /** Settles as `sendMessage` does, when its turn is over. */
  add(sending: Sending, sender: Sender): Promise<void> {
    return new Promise((settle) => {
      this.#waiting.push({ sending, sender, startId: this.#chat.messages[0]?.id, settle });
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
    const ready = this.#waiting.filter(({ sender }) => sender !== "unprompted" || this.#unpromptedLeft > 0);
    const isHeld = this.#turn.awaitsUser() && ready.every(({ sender }) => sender !== "user");
    const next = this.#isSending || this.#turn.isBusy() || isHeld ? undefined : ready[0];
    if (next) {
      this.#waiting = this.#waiting.filter((waiting) => waiting !== next);
      this.#unpromptedLeft = next.sender === "unprompted" ? this.#unpromptedLeft - 1 : MOST_UNPROMPTED_TURNS;
      this.#isSending = true;
      next.settle(this.#send(...next.sending).finally(() => ((this.#isSending = false), this.advance())));
    }
    this.#onChange();
  }
}

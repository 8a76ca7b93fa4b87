// The turns that are under way. Each goes on when its page leaves, until it ends or is stopped.
import type { UIMessageChunk } from "ai";
import type { Message } from "../shared.js";
import { Locks } from "./locks.js";
import type { ChatKey } from "./store.js";

/** Stop can arrive before the request that it is meant for. */
const EARLY_STOP_MS = 60_000;

export const SHUT_DOWN = new DOMException("The server is shutting down.", "AbortError");

export interface Reply {
  /** The conversation that it continues. */
  history: Message[];
  stream: ReadableStream<UIMessageChunk>;
  /** Settles when the reply is stored, however it ended. */
  stored: Promise<void>;
}

/** Several instances would keep these in a service that they share. */
export class RunningTurns {
  #locks = new Locks();
  #replies = new Map<string, Reply & { turnId: string }>();
  #stops = new Map<string, AbortController>();
  #closing = new AbortController();

  /** A turn from a second tab waits for the first, and then follows it. */
  async start(
    chat: ChatKey,
    turnId: string,
    run: (signal: AbortSignal) => Promise<Reply>,
  ): Promise<ReadableStream<UIMessageChunk>> {
    const [name, turn] = [chat.join(" "), [...chat, turnId].join(" ")];
    const signal = AbortSignal.any([this.#stopOf(turn).signal, this.#closing.signal]);
    const release = await this.#locks.take(name);
    const end = (): void => {
      this.#replies.delete(name);
      this.#stops.delete(turn);
      release();
    };
    try {
      const reply = await run(signal);
      this.#replies.set(name, { ...reply, turnId });
      void reply.stored.then(end);
      return this.join(chat, turnId)!;
    } catch (error) {
      end();
      throw error;
    }
  }

  of(chat: ChatKey): { turnId: string; history: Message[] } | undefined {
    return this.#replies.get(chat.join(" "));
  }

  /** The reply from its start, if that turn is still under way. */
  join(chat: ChatKey, turnId: string): ReadableStream<UIMessageChunk> | undefined {
    const reply = this.#replies.get(chat.join(" "));
    if (reply?.turnId !== turnId) return undefined;
    const [kept, given] = reply.stream.tee();
    reply.stream = kept;
    return given;
  }

  stop(chat: ChatKey, turnId: string): void {
    const turn = [...chat, turnId].join(" ");
    this.#stopOf(turn).abort();
    setTimeout(() => this.#stops.delete(turn), EARLY_STOP_MS).unref();
  }

  /** Runs `work` once the turns that came before it have been stored. */
  async after<Value>(chat: ChatKey, work: () => Value): Promise<Value> {
    const release = await this.#locks.take(chat.join(" "));
    try {
      return work();
    } finally {
      release();
    }
  }

  /** Stops every turn, and waits until what each has so far is stored. */
  async close(): Promise<void> {
    this.#closing.abort(SHUT_DOWN);
    await Promise.all([...this.#replies.values()].map(({ stored }) => stored));
  }

  #stopOf(turn: string): AbortController {
    if (!this.#stops.has(turn)) this.#stops.set(turn, new AbortController());
    return this.#stops.get(turn)!;
  }
}

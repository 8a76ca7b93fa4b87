import { MOST_CUT_OFF } from "../../shared/tool-part.js";
import type { Message } from "./sdk.js";

const isUsers = ({ role }: Message): boolean => role === "user";

/** Knows the user's messages whose replies may have started a call that the page never heard of. */
export class CutOff {
  /** By the id of each message. */
  #isCutOff = new Map<string | undefined, boolean>();

  /** A request for the last reply has ended. */
  end(messages: Message[], isWhole: boolean): void {
    const id = messages.findLast(isUsers)?.id;
    this.#isCutOff.set(id, this.#isCutOff.get(id) || !isWhole);
  }

  /** A saved conversation does not say how its replies ended. One that ends with a whole text most likely did. */
  readSaved(messages: Message[]): void {
    for (const [at, message] of messages.entries()) {
      if (!isUsers(message) || this.#isCutOff.has(message.id)) continue;
      const reply = messages[at + 1];
      const last = reply && !isUsers(reply) ? reply.parts.at(-1) : undefined;
      this.#isCutOff.set(message.id, last?.type !== "text" || last.state === "streaming");
    }
  }

  /** For a request with these messages. `server/turn/attempt.ts` reads it. */
  attemptAt(chat: string, messages: Message[]): object {
    const ids = messages.filter(isUsers).map(({ id }) => id);
    const cutOff = ids.slice(-MOST_CUT_OFF).filter((id) => this.#isCutOff.get(id));
    return { chat, message: ids.at(-1), sentAt: Date.now(), cutOff };
  }
}

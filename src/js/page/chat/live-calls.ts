import { isToolPart, type ToolPart, widgetKeyOf } from "../../shared/tool-part.js";
import type { Message } from "./sdk.js";

const callsIn = (messages: Message[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter(isToolPart));

/** Tells the calls that this page has seen run from those that came with a saved conversation. */
export class LiveCalls {
  #live = new Set<string>();
  /** During a reply, the calls that had already run when it began. */
  #earlier?: Set<string>;

  beginReply(messages: Message[]): void {
    const ran = callsIn(messages).filter(({ state }) => state !== "approval-responded");
    this.#earlier = new Set(ran.map(widgetKeyOf));
  }

  endReply(messages: Message[]): void {
    for (const part of callsIn(messages)) if (this.has(part)) this.#live.add(widgetKeyOf(part));
    this.#earlier = undefined;
  }

  has(part: ToolPart): boolean {
    const key = widgetKeyOf(part);
    if (part.state === "approval-responded" || this.#live.has(key)) return true;
    return this.#earlier !== undefined && !this.#earlier.has(key);
  }
}

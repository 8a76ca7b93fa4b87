// What the model is told of calls that an earlier attempt started, and that the conversation does not show.
import { isToolPart } from "../../shared/tool-part.js";
import type { EarlierCall } from "./attempt.js";
import { remarksIn } from "./context.js";
import { recordIdOfPart } from "./prepare.js";
import type { ChatMessage } from "./types.js";

/** Only the last replies can have been cut off, so the work need not grow with the conversation. */
const MOST_PARTS = 512;
const MOST_OF_ERROR = 10_000;

/** A short name for the call, by which it is told of only once. */
const labelOf = ({ id, name }: EarlierCall): string => `the call ${id.slice(0, 8)} of ${name}`;

export function remarkOn(call: EarlierCall): string {
  const reply = call.isForThisMessage ? "An earlier reply to this message" : "A reply to an earlier message";
  return `${reply} started ${labelOf(call)}, whose result is not shown. It may have run. If a second run could do harm, tell the user so, and ask before you make it again.`;
}

/** Those of `started` that have no part, and of which no note or error has told. */
export async function lostOf(started: EarlierCall[], messages: ChatMessage[]): Promise<EarlierCall[]> {
  if (started.length === 0) return [];
  const parts = messages.flatMap((message) => message.parts).slice(-MOST_PARTS);
  const shown = new Set(await Promise.all(parts.filter(isToolPart).map(recordIdOfPart)));
  const told = parts.flatMap((part) => part.errorText?.slice(0, MOST_OF_ERROR) ?? remarksIn(part)).join();
  return started.filter((call) => !shown.has(call.id) && !told.includes(labelOf(call)));
}

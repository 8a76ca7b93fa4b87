import { SEALED, type ToolOutput } from "../../shared/tool-output.js";
import { isToolPart } from "../../shared/tool-part.js";
import type { Message } from "./sdk.js";

/** Small ones still go, for a route that stores every message that it is sent. */
const MOST_CHARACTERS = 128 * 1024;

/**
 * The messages for a request, without what only widgets need. The last one stays whole, since a route
 * goes on with it, and stores it.
 */
export function withoutLargeSeals(messages: Message[]): Message[] {
  let room = MOST_CHARACTERS;
  const lighten = (part: Message["parts"][number]): Message["parts"][number] => {
    const output = isToolPart(part) ? (part.output as ToolOutput | undefined) : undefined;
    if (!output?.[SEALED]) return part;
    const { iv: _iv, data, private: own, ...rest } = output[SEALED];
    const size = (data?.length ?? 0) + (own?.data.length ?? 0);
    if (size > room) return { ...part, output: { ...output, [SEALED]: { ...rest, isLeftOut: true } } };
    room -= size;
    return part;
  };
  return messages.map((message) =>
    message === messages.at(-1) ? message : { ...message, parts: message.parts.map(lighten) },
  );
}

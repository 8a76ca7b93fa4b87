import { SEALED, type ToolOutput } from "../../shared/tool-output.js";
import { isToolPart, originOf } from "../../shared/tool-part.js";
import type { Message } from "./sdk.js";

function withoutSeal(part: Message["parts"][number]): Message["parts"][number] {
  const output = isToolPart(part) ? (part.output as ToolOutput | undefined) : undefined;
  if (!output?.[SEALED]) return part;
  const { iv: _iv, data: _data, private: _own, ...rest } = output[SEALED];
  return { ...part, output: { ...output, [SEALED]: rest } };
}

/**
 * The messages for a request, without what only widgets need. A route that may store what it is sent
 * gets them whole, and any route gets the last one whole, since it goes on with that.
 */
export function withoutEarlierSeals(messages: Message[]): Message[] {
  const origins = messages.flatMap(({ parts }) => parts.filter(isToolPart).map(originOf));
  if (!origins.findLast((origin) => origin && !origin.isWidgetTool)?.routeStoresNothing) return messages;
  return messages.map((message) =>
    message === messages.at(-1) ? message : { ...message, parts: message.parts.map(withoutSeal) },
  );
}

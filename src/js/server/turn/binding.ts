// The newest Claude models bind their reasoning to the tools and the messages before it, and refuse a
// request in which any of those has changed. So each reasoning is stamped with a hash of what came before
// it, and is sent again only while that is still so. Providers take a conversation without its reasoning.
import { shortDigest } from "../../shared/bytes.js";
import type { PromptMessage, PromptPart, ToolDefinition } from "./types.js";

export const DENIED = "Tool call execution denied.";

export const stampMetadata = (stamp: string): { casement: { stamp: string } } => ({ casement: { stamp } });

/** What a provider gets of a part, which is the same whether it has just been made or was stored. */
function essenceOf(part: PromptPart): unknown[] {
  if (part.type === "text") return part.text ? [part.text] : [];
  if (part.type === "reasoning") return [[part.type, part.text]];
  if (part.type === "file") return [[part.mediaType, part.data]];
  if (part.type === "tool-call") return [[part.toolCallId, part.toolName, part.input]];
  return part.type === "tool-result" ? [[part.toolCallId, part.output.value]] : [];
}

/**
 * The messages without the reasoning that no longer holds, and the stamp for what the model says next.
 * `stamps` are those of the last replies, which were made in this request and do not carry their own.
 */
export async function bound(
  messages: PromptMessage[],
  tools: ToolDefinition[],
  stamps: string[],
): Promise<{ messages: PromptMessage[]; stamp: string }> {
  const replies = messages.filter(({ role }) => role === "assistant");
  const fresh = new Map(stamps.map((stamp, at) => [replies.at(at - stamps.length), stamp]));
  const kept: PromptMessage[] = [];
  let since: unknown[] = tools.map(({ name, description, schema }) => [name, description, schema]);
  let stamp = "";
  for (const message of messages) {
    if (message.role === "assistant") {
      stamp = await shortDigest(stamp + JSON.stringify(since));
      since = [];
    }
    // Reasoning from before there were stamps is taken to hold.
    const holds = (part: PromptPart): boolean =>
      part.type !== "reasoning" ||
      (part.providerOptions?.casement?.stamp ?? fresh.get(message) ?? stamp) === stamp;
    const content = message.content.filter(holds);
    for (const part of content) since.push(...essenceOf(part).map((essence) => [message.role, essence]));
    if (content.length > 0) kept.push({ ...message, content });
  }
  return { messages: kept, stamp: await shortDigest(stamp + JSON.stringify(since)) };
}

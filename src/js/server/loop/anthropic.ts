// A step for Anthropic's Messages API, and back.
import { isText } from "../turn/output.js";
import type { Step } from "../turn/turn.js";
import type { PromptPart } from "../turn/types.js";
import type { Said } from "./index.js";

const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp", "image/gif"] as const;

type Source<Type> = { type: "base64"; media_type: Type; data: string } | { type: "url"; url: string };
type Shown =
  | { type: "text"; text: string }
  | { type: "image"; source: Source<(typeof IMAGE_TYPES)[number]> }
  | { type: "document"; source: Source<"application/pdf"> };
type Block =
  | Shown
  | { type: "thinking"; thinking: string; signature: string }
  | { type: "redacted_thinking"; data: string }
  | { type: "tool_use"; id: string; name: string; input: unknown }
  | { type: "tool_result"; tool_use_id: string; content: Shown[]; is_error?: true };

export interface AnthropicRequest {
  messages: { role: "user" | "assistant"; content: Block[] }[];
  tools: { name: string; description?: string; input_schema: { type: "object" } }[];
}

function fileBlock({ mediaType, data }: PromptPart & { type: "file" }): Shown {
  const source = <Type>(media_type: Type): Source<Type> =>
    data.type === "url"
      ? { type: "url", url: data.url.href }
      : { type: "base64", media_type, data: data.data };
  const imageType = IMAGE_TYPES.find((type) => type === mediaType);
  if (imageType) return { type: "image", source: source(imageType) };
  if (mediaType === "application/pdf") return { type: "document", source: source(mediaType) };
  return { type: "text", text: `[File, ${mediaType}: not shown to the model]` };
}

function blocksOf(part: PromptPart): Block[] {
  switch (part.type) {
    case "text":
      return [{ type: "text", text: part.text }];
    case "file":
      return [fileBlock(part)];
    case "reasoning": {
      const { signature, redactedData } = part.providerOptions?.anthropic ?? {};
      if (typeof redactedData === "string") return [{ type: "redacted_thinking", data: redactedData }];
      return typeof signature === "string" ? [{ type: "thinking", thinking: part.text, signature }] : [];
    }
    case "tool-call":
      return [{ type: "tool_use", id: part.toolCallId, name: part.toolName, input: part.input }];
    case "tool-result": {
      const { type, value } = part.output;
      const pieces = type === "content" ? value : [{ type: "text" as const, text: value }];
      const content = pieces.map((piece) => (isText(piece) ? piece : fileBlock(piece)));
      return [
        {
          type: "tool_result",
          tool_use_id: part.toolCallId,
          content: [...content],
          ...(type === "error-text" && { is_error: true }),
        },
      ];
    }
  }
}

/** The members `messages` and `tools` of `messages.create`. */
export const toAnthropic = ({ messages, tools }: Step): AnthropicRequest => ({
  messages: messages.map(({ role, content }) => ({
    role: role === "assistant" ? role : "user",
    content: content.flatMap(blocksOf),
  })),
  tools: tools.map(({ name, description, schema }) => ({
    name,
    description,
    input_schema: { ...schema, type: "object" },
  })),
});

/** What a message of the model's says, for `turn.add`. */
export function fromAnthropic({ content }: { content: { type: string }[] }): Said[] {
  return content.flatMap((block): Said[] => {
    const { text, thinking, signature, data, id, name, input } = Object(block);
    if (block.type === "text") return [{ type: "text", text }];
    if (block.type === "thinking")
      return [{ type: "reasoning", text: thinking, providerMetadata: { anthropic: { signature } } }];
    if (block.type === "redacted_thinking")
      return [{ type: "reasoning", text: "", providerMetadata: { anthropic: { redactedData: data } } }];
    return block.type === "tool_use" ? [{ type: "tool-call", toolCallId: id, toolName: name, input }] : [];
  });
}

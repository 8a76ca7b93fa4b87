// A step for OpenAI's Chat Completions API, which many other providers speak too, and back.
import { asText } from "../turn/output.js";
import type { Step } from "../turn/turn.js";
import type { PromptMessage, PromptPart } from "../turn/types.js";
import type { Said } from "./index.js";

type Content = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };
type Call = { id: string; type: "function"; function: { name: string; arguments: string } };
type Message =
  | { role: "user"; content: Content[] }
  | { role: "assistant"; content: string | null; tool_calls?: Call[] }
  | { role: "tool"; tool_call_id: string; content: string };

export interface OpenAiRequest {
  messages: Message[];
  tools?: {
    type: "function";
    function: { name: string; description?: string; parameters: Record<string, unknown> };
  }[];
}

function contentOf(part: PromptPart): Content[] {
  if (part.type === "text") return [{ type: "text", text: part.text }];
  if (part.type !== "file") return [];
  const { mediaType, data } = part;
  if (!mediaType.startsWith("image/"))
    return [{ type: "text", text: `[File, ${mediaType}: not shown to the model]` }];
  return [
    {
      type: "image_url",
      image_url: { url: data.type === "url" ? data.url.href : `data:${mediaType};base64,${data.data}` },
    },
  ];
}

function messagesOf({ role, content }: PromptMessage): Message[] {
  if (role === "user") return [{ role, content: content.flatMap(contentOf) }];
  if (role === "tool") {
    return content
      .filter((part) => part.type === "tool-result")
      .map(({ toolCallId, output }) => ({
        role,
        tool_call_id: toolCallId,
        content: output.type === "content" ? asText([...output.value]) : output.value,
      }));
  }
  const text = content.flatMap((part) => (part.type === "text" ? part.text : [])).join("");
  const calls = content
    .filter((part) => part.type === "tool-call")
    .map(({ toolCallId, toolName, input }): Call => ({
      id: toolCallId,
      type: "function",
      function: { name: toolName, arguments: JSON.stringify(input) },
    }));
  return text || calls.length > 0
    ? [{ role, content: text || null, ...(calls.length > 0 && { tool_calls: calls }) }]
    : [];
}

/** The members `messages` and `tools` of `chat.completions.create`, which refuses an empty list of tools. */
export const toOpenAi = ({ messages, tools }: Step): OpenAiRequest => ({
  messages: messages.flatMap(messagesOf),
  ...(tools.length > 0 && {
    tools: tools.map(({ name, description, schema }) => ({
      type: "function",
      function: { name, description, parameters: { ...schema } },
    })),
  }),
});

function argumentsOf(text: string): unknown {
  try {
    const input: unknown = JSON.parse(text || "{}");
    return typeof input === "object" && input && !Array.isArray(input) ? input : undefined;
  } catch {
    return undefined;
  }
}

interface Completion {
  choices: {
    message: {
      content?: string | null;
      refusal?: string | null;
      tool_calls?: { id: string; function?: Call["function"] }[];
    };
  }[];
}

/** What a completion says, for `turn.add`. */
export function fromOpenAi({ choices }: Completion): Said[] {
  const { content, refusal, tool_calls: calls } = choices[0]?.message ?? {};
  const text = content || refusal;
  const made = (calls ?? []).flatMap(({ id, function: called }): Said[] =>
    called
      ? [{ type: "tool-call", toolCallId: id, toolName: called.name, input: argumentsOf(called.arguments) }]
      : [],
  );
  return text ? [{ type: "text", text }, ...made] : made;
}

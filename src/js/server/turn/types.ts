// A conversation in the two forms that a turn works on. They have the members of the AI SDK's UI messages
// and model messages, so that one page draws the replies of any loop. Nothing here needs that package.
import type { ToolPart } from "../../shared/tool-part.js";

export interface ChatPart extends Partial<ToolPart> {
  type: string;
  text?: string;
  mediaType?: string;
  url?: string;
  kind?: string;
  providerExecuted?: boolean;
  providerMetadata?: object;
  callProviderMetadata?: object;
}

/** As a page shows it and a product stores it. */
export interface ChatMessage {
  id?: string;
  role: string;
  parts: ChatPart[];
  metadata?: unknown;
}

export type Text = { type: "text"; text: string };
export type Image = { type: "file"; mediaType: string; data: { type: "data"; data: string } };
export type Piece = Text | Image;

export type Output =
  | { type: "text"; value: string }
  | { type: "error-text"; value: string }
  | { type: "content"; value: Piece[] };

type Options = { providerOptions?: Record<string, Record<string, unknown> | undefined> };

export type PromptPart = Options &
  (
    | Text
    | { type: "file"; mediaType: string; filename?: string; data: Image["data"] | { type: "url"; url: URL } }
    | { type: "reasoning"; text: string }
    | { type: "tool-call"; toolCallId: string; toolName: string; input: unknown }
    | { type: "tool-result"; toolCallId: string; toolName: string; output: Output }
  );

/** As the model gets it. */
export interface PromptMessage {
  role: "user" | "assistant" | "tool";
  content: PromptPart[];
}

export interface ToolDefinition {
  name: string;
  description?: string;
  schema: object;
}

import type { ServerName } from "./consent.js";
import type { ToolSummary } from "./policy.js";
import type { Widget } from "./widget.js";

export type FieldValue = string | number | boolean | string[];

type Titled = { const: string; title?: string }[];

/** One field of a form, as the server wrote it. Nothing has checked its members' types. */
export interface FieldSchema {
  type?: string;
  title?: string;
  description?: string;
  default?: FieldValue;
  format?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  minItems?: number;
  maxItems?: number;
  enum?: string[];
  enumNames?: string[];
  oneOf?: Titled;
  anyOf?: Titled;
  items?: FieldSchema;
}

/** The `params` of `elicitation/create`. A server wrote them, so show them as text. */
export type ElicitRequest =
  | {
      mode: "form";
      message: string;
      requestedSchema: { properties: Record<string, FieldSchema>; required?: string[] };
    }
  | { mode: "url"; message: string; url: string };

export interface ElicitResult {
  action: "accept" | "decline" | "cancel";
  /** With "accept", for a form. */
  content?: Record<string, FieldValue>;
}

export interface ElicitContext {
  server: ServerName | undefined;
  /** Missing only where a server on an earlier protocol asks while several calls are open. */
  tool: ToolSummary | undefined;
  /** The widget that made the call. */
  widget: Widget | undefined;
  /** Aborts when the question is withdrawn. */
  signal: AbortSignal;
  /** The question's place in a chat's tool part. */
  container?: Element;
}

export type OnElicit = (
  request: ElicitRequest,
  context: ElicitContext,
) => ElicitResult | Promise<ElicitResult>;

/** What a server host gives in place of a result, for the page's `host.elicit`. */
export interface SealedQuestion {
  inputRequests: Record<string, { method: string; params: ElicitRequest }>;
  requestState: string;
}

export interface SealedAnswer {
  inputResponses: Record<string, ElicitResult>;
  requestState: string;
}

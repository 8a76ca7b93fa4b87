// The MCP shapes that Casement reads. They are loose, so that either SDK's own types fit them.

export type JsonObject = Record<string, unknown>;

export interface Tool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: JsonObject;
  outputSchema?: JsonObject;
  annotations?: JsonObject;
  _meta?: JsonObject;
}

export interface ContentBlock {
  type: string;
  text?: string;
  [member: string]: unknown;
}

export interface ToolCall {
  name: string;
  arguments?: JsonObject;
  _meta?: JsonObject;
}

/** A call that is sent again with the user's answers. Only a host makes one. */
export interface AnsweringCall extends ToolCall {
  inputResponses?: Record<string, { action: string }>;
  requestState?: string;
}

export interface ToolResult {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: JsonObject;
  [member: string]: unknown;
}

/** One item of a `resources/read` result. */
export interface ResourceContent {
  uri: string;
  mimeType?: string;
  text?: string;
  blob?: string;
  _meta?: JsonObject;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export type Caller = "model" | { widgetId: string; resourceUri: string };

export interface RequestOptions {
  signal?: AbortSignal;
  timeout?: number;
  onprogress?: (progress: Progress) => void;
  /** Who made a tool call. */
  caller?: Caller;
  /** The host takes an `input_required` result. */
  allowInputRequired?: boolean;
}

type List = (params?: { cursor?: string }, options?: RequestOptions) => Promise<object>;

/** An MCP connection with the method forms of the 2.x SDK. */
export interface PlainClient {
  listTools(
    params?: { cursor?: string },
    options?: RequestOptions,
  ): Promise<{ tools: Tool[]; nextCursor?: string }>;
  readResource(params: { uri: string }, options?: RequestOptions): Promise<{ contents: ResourceContent[] }>;
  callTool(params: AnsweringCall, options?: RequestOptions): Promise<ToolResult>;
  listResources?: List;
  listResourceTemplates?: List;
  listPrompts?: List;
  /** Passes on the server's notifications, in place of `host.notify`. Returns the way to stop. */
  subscribe?(listener: (notification: { method: string; params?: unknown }) => void): () => void;
}

/** A `Client` of `@modelcontextprotocol/client` 2.x or `@modelcontextprotocol/sdk` 1.x. */
export interface SdkClient {
  getServerCapabilities(): unknown;
  // With signatures here, the methods of an inline plain client would lose their parameters' types.
  listTools: CallableFunction;
  readResource: CallableFunction;
  callTool: CallableFunction;
}

// What is used of the AI SDK's chat. These are written out, and nothing is imported from `ai`, so that
// they fit whichever copy of it a product has, and so that `casement/react` works without it.
import type { ToolPart } from "../../shared/tool-part.js";

export interface Message {
  id: string;
  role: string;
  parts: ({ type: string } & Partial<ToolPart>)[];
}

export interface RequestOptions {
  headers?: unknown;
  body?: object;
  metadata?: unknown;
  messageId?: string;
}

export interface Transport {
  resumeStreamIsReplay?: boolean;
  close?(): unknown;
  sendMessages(
    request: RequestOptions & { chatId: string; messages: Message[]; abortSignal?: AbortSignal },
  ): Promise<unknown>;
  reconnectToStream(request: object): Promise<unknown>;
}

export interface Finish {
  messages: Message[];
  isAbort: boolean;
  isError: boolean;
  isDisconnect: boolean;
}

export interface ChatInit {
  id?: string;
  transport?: Transport;
  onToolCall?(event: object): void | PromiseLike<void>;
  onData?(part: object): void;
  onError?(error: Error): void;
  onFinish?(event: Finish): void;
  sendAutomaticallyWhen?(state: { messages: Message[] }): boolean | PromiseLike<boolean>;
}

export interface SdkChat {
  readonly status: string;
  messages: Message[];
  sendMessage: (message?: { messageId?: string }, options?: RequestOptions) => Promise<void>;
  regenerate: (options?: RequestOptions) => Promise<void>;
  resumeStream: (options?: RequestOptions) => Promise<void>;
  stop: () => Promise<void>;
  addToolApprovalResponse: (response: {
    id: string;
    approved: boolean;
    options?: RequestOptions;
  }) => void | PromiseLike<void>;
  addToolOutput: (output: { options?: RequestOptions }) => void | PromiseLike<void>;
  addToolResult: SdkChat["addToolOutput"];
}

export type ChatClass = new (init: ChatInit) => SdkChat;

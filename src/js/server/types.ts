import type { Connecting } from "../shared/capabilities.js";
import type { SealedAnswer, SealedQuestion } from "../shared/types/elicit.js";
import type { CallOptions, HostOptions, WasmSource } from "../shared/types/host.js";
import type { PlainClient, SdkClient, Tool, ToolCall, ToolResult } from "../shared/types/mcp.js";
import type { Circumstances, Limits, Policy } from "../shared/types/policy.js";
import type { Diagnostic } from "../shared/types/widget.js";
import type { OAuthOptions } from "./sign-in/account.js";
import type { Store } from "./store/types.js";

/** What `createMCPClient` of `@ai-sdk/mcp` gives. */
export interface AiSdkClient {
  toolsFromDefinitions: CallableFunction;
  listTools: CallableFunction;
  readResource: CallableFunction;
  callTool: CallableFunction;
}

/** The part of a policy that is about requests. What a frame may load is the page's to decide. */
export interface ServerPolicy extends Pick<
  Policy,
  "unlistedTools" | "prompts" | "conventions" | "needsApproval"
> {
  /** Default: only `ui://` resources. */
  allowRead?(
    uri: string,
    widget: undefined,
    circumstances: Omit<Circumstances, "userActed">,
  ): boolean | Promise<boolean>;
  allowCall?(
    call: ToolCall,
    widget: undefined,
    circumstances: Omit<Circumstances, "userActed">,
  ): boolean | Promise<boolean>;
}

export interface ServerHostOptions extends Pick<
  HostOptions,
  "server" | "onAudit" | "dialects" | "modelResult" | "onElicit"
> {
  /** A Streamable HTTP server, reached with `@modelcontextprotocol/client`. Give this, `client` or `connect`. */
  url?: string | URL;
  /** Sent with every request to `url`. */
  headers?: Record<string, string>;
  /**
   * Holds `url` to the public internet and these ranges, such as `"10.1.0.0/16"`. Default: no range
   * where `servers` is a function, and elsewhere no check.
   */
  privateNetworks?: string[];
  /** How users sign in to `url`, on a server of `createHosts`. `false` offers no sign-in. */
  oauth?: OAuthOptions | false;
  client?: PlainClient | SdkClient | AiSdkClient;
  /** Gives a connected client: when the server is first needed, and again after the session is lost. */
  connect?(host: Connecting): Promise<PlainClient | SdkClient | AiSdkClient>;
  /** Says that pages take tools' questions. */
  elicitation?: object;
  /** Whose host this is. Only a host of the same user takes their approvals, answers and results. */
  user?: string;
  /** Signs results, and keeps their private part for their user. A list has the newest first. */
  secret?: string | string[];
  /** Holds the records of calls. Instances must share one. Default: one in this process. */
  store?: Store;
  /** Members of a result's `_meta` that only the live widget gets, and that a stored part cannot open. */
  liveMeta?: string[];
  policy?: ServerPolicy;
  limits?: Partial<Limits>;
  /** Origins of other sites whose pages may use the route. */
  allowedOrigins?: string[];
  /** Default: `console.warn`. */
  onDiagnostic?: (diagnostic: Diagnostic) => unknown;
  /** For a runtime that compiles no WebAssembly from bytes. Default: the copy inside this entry. */
  wasm?: Exclude<WasmSource, string | URL>;
}

export interface ServerCallOptions extends Pick<CallOptions, "signal" | "onProgress" | "timeoutMs"> {
  /** You will take a `question` to the page's `host.elicit`. */
  takesQuestions?: boolean;
  /** What that gave. The call must be the same as before. */
  answer?: SealedAnswer;
}

export interface ServerOutcome {
  result: ToolResult;
  modelResult: ToolResult;
  /** The tool has not finished, and asks this. The two results then say only that. */
  question?: SealedQuestion;
}

export interface ServerHost {
  /** The option of that name. */
  readonly server: HostOptions["server"];
  readonly isClosed: boolean;
  /** Every tool, app-only ones too. Not for the model. */
  tools(): Promise<Tool[]>;
  modelTools(): Promise<Tool[]>;
  callFromModel(call: ToolCall, options?: ServerCallOptions): Promise<ServerOutcome>;
  /** Ends this question for good, and tells a server that still waits for it. */
  withdraw(question: SealedQuestion): Promise<void>;
  /** What the model may see of a result that you stored. */
  modelResult(tool: string, result: ToolResult): ToolResult;
  /** Answers a request from `remoteClient`. Sign the user in first. It never rejects. */
  handle(request: Request): Promise<Response>;
  /** Passes a diagnostic to `onDiagnostic`. */
  report(diagnostic: Diagnostic): void;
  /** Takes a notification from the MCP server. */
  notify(notification: { method: string; params?: unknown }): void;
  /** Forgets one resource, or all of them and the tool list. */
  dropCache(uri?: string): void;
  /** Forgets the user's tokens for this server, and asks it to revoke them. */
  signOut(): Promise<void>;
  /** Cancels what is in flight. A `client` stays open, and one from `connect` is closed. */
  close(): Promise<void>;
}

import type { ContentBlock, JsonObject, Tool, ToolCall, ToolResult } from "./mcp.js";
import type { ServerName } from "./consent.js";
import type { Granted, Policy, Requested } from "./policy.js";

export type DisplayMode = "inline" | "fullscreen" | "pip";
/**
 * "shown" is a page that has drawn itself with no handshake. "stalled" has not started or has
 * stopped answering, and may yet come back. "resting" is a lazy widget that has left the view.
 */
export type WidgetState = "loading" | "shown" | "ready" | "stalled" | "resting" | "closed";
export type RenderPath = "srcdoc" | "sandbox" | "page";

/** `hint` names what would change the outcome. No part holds arguments, results or `_meta`. */
export interface Diagnostic {
  code: string;
  message: string;
  hint: string;
  /** Policies that would each lift this refusal, merged into yours. Missing where none would. */
  fixes?: Policy[];
  /** One of the widget's scripts did not run, so it may never start. */
  stopsScript?: true;
  /** The tool that it is about, where there is no widget to name. */
  tool?: string;
}

export interface WidgetMessage {
  role: "user";
  content: ContentBlock[];
}

export interface ModelContextUpdate {
  content?: ContentBlock[];
  structuredContent?: JsonObject;
}

export interface LogEntry {
  level: string;
  logger?: string;
  data: unknown;
}

/** One message to or from a widget, without its payload. */
export interface Traffic {
  direction: "in" | "out";
  kind: "request" | "notification" | "result" | "error";
  method?: string;
  id?: string | number;
  /** The name in a `tools/call`. */
  tool?: string;
  /** The code of an error. */
  code?: number;
}

export interface WidgetEventMap {
  /** After every handshake, so also after a remount. */
  ready: CustomEvent<undefined>;
  /** `error` is set if the widget failed. */
  close: CustomEvent<{ error?: Error & Diagnostic }>;
  statechange: CustomEvent<Pick<Widget, "state" | "error">>;
  diagnostic: CustomEvent<Diagnostic>;
  resize: CustomEvent<{ height: number }>;
  /** `panel` is there while it is presented in one. */
  displaymode: CustomEvent<{ mode: DisplayMode; panel?: Element }>;
  /** A message that `onMessage` accepted. */
  message: CustomEvent<WidgetMessage>;
  modelcontext: CustomEvent<ModelContextUpdate>;
  log: CustomEvent<LogEntry>;
  toolschange: CustomEvent<undefined>;
  /** `granted`, `csp` or `path` has changed, as when the user revokes a grant. */
  grantchange: CustomEvent<undefined>;
}

export interface Widget extends EventTarget {
  readonly id: string;
  /** The name of the tool that opened it. */
  readonly tool: string | undefined;
  readonly title: string;
  readonly server: ServerName | undefined;
  readonly resourceUri: string;
  readonly key: string | undefined;
  readonly path: RenderPath;
  /** The outermost iframe. A remount replaces it. A lazy widget's is detached while out of view. */
  readonly frame: HTMLIFrameElement;
  readonly requested: Requested;
  /** `media` includes `script`. It shrinks if the user revokes a grant, which restarts the widget. */
  readonly granted: Granted;
  /** The CSP in force. None on the page path, where the page sets its own. */
  readonly csp: string | undefined;
  readonly displayMode: DisplayMode;
  /** The element that it is presented in. */
  readonly panel: Element | null;
  readonly state: WidgetState;
  /** Why it is stalled. */
  readonly error: (Error & Diagnostic) | null;
  readonly diagnostics: readonly Diagnostic[];
  /** Resolves after the first handshake; rejects if the widget fails or closes before it. */
  readonly ready: Promise<void>;
  readonly closed: Promise<void>;

  sendPartialInput(input: JsonObject): void;
  sendInput(input: JsonObject): void;
  sendResult(result: ToolResult): void;
  /** Ends the mount option `held`, once the call is known to run. A result does too. */
  release(): void;
  cancel(reason?: string): void;
  /** Starts another call of its tool in the same frame. What is left out can follow by the methods above. */
  nextCall(call?: { arguments?: JsonObject; result?: ToolResult; restored?: boolean }): void;
  /** Shows it in the box of an element of yours, with no reload. `null` takes it back. */
  present(panel: Element | null): Promise<void>;
  /** Sends a notification outside the protocol. It is dropped unless the widget is initialized. */
  notify(method: string, params?: JsonObject): void;
  /** Returns the mode that resulted. */
  setDisplayMode(mode: DisplayMode): DisplayMode;
  /** The tools that the widget itself offers. */
  listTools(): Promise<Tool[]>;
  callTool(call: ToolCall): Promise<ToolResult>;
  /** Starts it again in a new frame, with its launch and its view state. */
  retry(): void;
  close(): Promise<void>;

  addEventListener<Type extends keyof WidgetEventMap>(
    type: Type,
    listener: (event: WidgetEventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void;
}

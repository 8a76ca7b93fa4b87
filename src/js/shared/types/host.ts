import type { Connecting } from "../capabilities.js";
import type { OnElicit, SealedAnswer, SealedQuestion } from "./elicit.js";
import type { AuditRecord, ConsentOptions, ServerName, StoredConsent } from "./consent.js";
import type {
  JsonObject,
  PlainClient,
  Progress,
  ResourceContent,
  SdkClient,
  Tool,
  ToolCall,
  ToolResult,
} from "./mcp.js";
import type { Circumstances, Limits, Policy, PolicyFunction } from "./policy.js";
import type {
  Diagnostic,
  DisplayMode,
  LogEntry,
  ModelContextUpdate,
  Traffic,
  Widget,
  WidgetMessage,
} from "./widget.js";

export interface HostContext {
  /** Default "system", which follows `prefers-color-scheme`. */
  theme?: "light" | "dark" | "system";
  locale?: string;
  timeZone?: string;
  styles?: { variables?: Record<string, string>; css?: { fonts?: string } };
  /** Default `["inline"]`. */
  availableDisplayModes?: DisplayMode[];
  platform?: "web" | "desktop" | "mobile";
  userAgent?: string;
  deviceCapabilities?: { touch?: boolean; hover?: boolean };
  safeAreaInsets?: { top: number; right: number; bottom: number; left: number };
  containerDimensions?: { width?: number; maxWidth?: number; height?: number; maxHeight?: number };
  [extra: string]: unknown;
}

/** Throwing or returning `false` refuses the widget's request. */
export type Handler<Value> = (value: Value, widget: Widget) => unknown;

/** A handler that is also told the circumstances. */
export type Decider<Value> = (value: Value, widget: Widget, circumstances: Circumstances) => unknown;

/** Translates another protocol's declarations into MCP Apps', before anything judges them. */
export interface Dialect {
  /** A `ui://` resource that is embedded in a result is shown. */
  showsEmbedded?: boolean;
  tool?(tool: Tool): Tool;
  content?(item: ResourceContent): ResourceContent;
  /** The components show the results of a tool in one widget where this gives the same name. */
  session?(result: ToolResult): string | undefined;
}

/** Every word that the host itself shows to a user. Names in braces are filled in. */
export interface Strings {
  /** The title of a widget that has none. */
  widget: string;
  /** With `{widget}` and `{server}`. */
  widgetFromServer: string;
  /** These two with `{widget}`. */
  asksToOpen: string;
  asksToSave: string;
  /** With `{name}` and `{size}`. */
  file: string;
  open: string;
  save: string;
  cancel: string;
  exitFullscreen: string;
  exitPip: string;
  /** The card that stands for a widget in a panel, with `{widget}`, and its two buttons. */
  inPanel?: string;
  goToPanel?: string;
  exitPanel?: string;
}

export interface ViewStateStore {
  load(widget: Widget): JsonObject | null | undefined | Promise<JsonObject | null | undefined>;
  /** `null` clears. Resolve once it is stored. Without `save`, the state is read-only. */
  save?(state: JsonObject | null, widget: Widget): unknown;
}

export type WasmSource = string | URL | Response | BufferSource | WebAssembly.Module;

export interface HostOptions {
  hostInfo: { name: string; version: string };
  /** Without one, only `mount` with a `resource` works. */
  client?: PlainClient | SdkClient;
  /** In place of `client`. Gives a connected one: when it is first needed, and again after the session is lost. */
  connect?(host: Connecting): Promise<PlainClient | SdkClient>;
  policy?: Policy | PolicyFunction;
  server?: ServerName;
  /** Keeps apart the stored consents of people who share a browser. Default: the user whom the route names. */
  user?: string;
  /** Puts to the user what the policy did not approve. */
  consent?: ConsentOptions;
  dialects?: Dialect[];
  /** By default the model gets no `structuredContent` that is meant for a widget. With "whole" it does. */
  modelResult?: "whole" | "content";
  strings?: Partial<Strings>;
  context?: HostContext;
  limits?: Partial<Limits>;
  /** A proxy on another origin. `https://*.example.net/` gives each widget its own site. */
  sandboxUrl?: string;
  /** Part of a site's name. Default `hostInfo.name`. */
  product?: string;
  /** Names this server, so that a resource keeps its site and storage between mounts. */
  stableSalt?: string;
  /** Default true. */
  cacheResources?: boolean;
  /** Default true: once the user writes, a lazy host or one with a `remoteClient` gets ready for a widget. */
  warm?: boolean;
  /** Block types that widgets may send in messages and model context. Default `["text"]`. */
  contentTypes?: ("text" | "image" | "audio" | "resource" | "resource_link")[];
  /** Default true. */
  modelContext?: boolean;
  /** Offers the model the tools of the widgets that are open. */
  widgetTools?: boolean;
  /** Asks the user, then saves the file. */
  downloads?: boolean;
  viewState?: ViewStateStore;
  /** Quotes a widget's error text in diagnostics. That text can hold anything the widget knows. */
  scriptErrorText?: boolean;
  wasm?: WasmSource;

  onMessage?: Decider<WidgetMessage>;
  /** Default: a prompt that shows the URL. */
  onOpenLink?: Decider<string>;
  onUpdateModelContext?: Decider<ModelContextUpdate>;
  onRequestDisplayMode?: Decider<DisplayMode>;
  /** The widget asks to be closed. */
  onRequestTeardown?: Decider<JsonObject>;
  /** Takes the place of the `downloads` prompt. */
  onDownload?: Decider<File>;
  onSampling?: (params: JsonObject, widget: Widget, circumstances: Circumstances) => object | Promise<object>;
  /** Puts a tool's question to the user. `elicitForm` of `casement/elicit` is a ready one. */
  onElicit?: OnElicit;
  onLog?: Handler<LogEntry>;
  /** Default: `console.warn`. */
  onDiagnostic?: (diagnostic: Diagnostic, widget: Widget | undefined) => unknown;
  /** Notifications outside the protocol. */
  onNotification?: Handler<{ method: string; params: JsonObject }>;
  onTraffic?: Handler<Traffic>;
  onAudit?: (record: AuditRecord) => unknown;
}

export interface FrameOptions {
  /** The host's own name for this widget, such as the key of its view state. */
  key?: string;
  /** The frame's accessible name. Default: the tool's title. */
  title?: string;
  /** The height in pixels until the widget reports one. */
  height?: number;
  /** Runs the widget only while it is near the viewport. */
  lazy?: boolean;
}

export interface MountOptions extends FrameOptions {
  /** The tool's name. */
  tool?: string;
  /** The widget's `ui://` URI, where a stream names no tool. */
  resourceUri?: string;
  /** The widget itself, in place of the one that the tool names. */
  resource?: ResourceContent;
  arguments?: JsonObject;
  result?: ToolResult;
  /** What the widget told the model before the conversation was saved. */
  modelContext?: ModelContextUpdate;
  /** The call may yet be denied. Until `release()`, no request is served, and arguments can go nowhere. */
  held?: boolean;
  /** The call is from a saved conversation, so the widget sends no message until the user acts in it. */
  restored?: boolean;
  /** The call is another user's. The widget draws, and reaches neither the server nor the model. */
  readOnly?: boolean;
  signal?: AbortSignal;
}

export interface CallOptions extends FrameOptions {
  /** Without one, no widget is shown. */
  container?: Element | ShadowRoot;
  signal?: AbortSignal;
  /** Keeps the widget when the call fails or its result has `isError`. */
  keepOnError?: boolean;
  /** How long the tool may stay silent, in place of `limits.callMs`. */
  timeoutMs?: number;
  /** Asks the server for progress, each step of which starts the wait again. */
  onProgress?: (progress: Progress) => void;
}

export interface CallOutcome {
  result: ToolResult;
  /** The result without `_meta`. */
  modelResult: ToolResult;
  /** Missing also if it is still not shown `limits.showMs` after the result. */
  widget: Widget | undefined;
  /** The widget, however late it is shown. */
  shown: Promise<Widget | undefined>;
}

/** A tool of an open widget, as the model gets it. */
export interface WidgetTool extends Tool {
  widget: {
    /** These four describe the widget that a call goes to, unless it chooses another of that resource. */
    id: string;
    key?: string;
    tool?: string;
    title: string;
    /** The widget's own name for this tool. */
    name: string;
    /** No call of the model's has reached it since it started, so it may have lost what earlier ones changed. */
    fresh: boolean;
  };
}

export interface Host {
  /** The option of that name. */
  readonly server?: ServerName;
  /** Every tool, app-only ones too. Not for the model. */
  tools(): Promise<Tool[]>;
  /** With the option `widgetTools`, those of open widgets follow the server's. */
  modelTools(): Promise<(Tool & Partial<WidgetTool>)[]>;
  /** Only those of open widgets, for a model that runs elsewhere. It does not ask the server. */
  widgetTools(): Promise<WidgetTool[]>;
  callFromModel(call: ToolCall, options?: CallOptions): Promise<CallOutcome>;
  /** Shows a call that was made elsewhere. It calls no tool. */
  mount(container: Element | ShadowRoot, options: MountOptions): Promise<Widget>;
  /** Puts to `onElicit` what a server host's `callFromModel` gave as `question`. */
  elicit(
    question: SealedQuestion,
    options: { tool: string; signal?: AbortSignal; container?: Element },
  ): Promise<SealedAnswer>;
  /** The tools that a user may launch. */
  entrypoints(): Promise<{ type: "global" | "thread"; tool: Tool }[]>;
  launch(tool: string, options?: CallOptions): Promise<CallOutcome>;
  /** Reads a tool's widget ahead of need. */
  prefetch(tool: string): Promise<void>;
  /** The latest update of each widget in the page, the oldest first. One that closed itself still counts. */
  modelContext(): (ModelContextUpdate & { widgetId: string; key?: string; tool?: string })[];
  /** `null` puts a member back to its default. */
  setContext(changes: { [Key in keyof HostContext]?: HostContext[Key] | null }): void;
  /** Takes a notification from the server. */
  notify(notification: { method: string; params?: unknown }): void;
  /** Forgets one resource, or all of them and the tool list. */
  dropCache(uri?: string): void;
  /** The user's "always" answers for this server. */
  consents(): Promise<StoredConsent[]>;
  /** Forgets one of those, or all. A widget that loses a grant starts again without it. */
  revoke(id?: string): Promise<void>;
  close(): Promise<void>;
}

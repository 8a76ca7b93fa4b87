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
import type { Limits, Policy, PolicyFunction } from "./policy.js";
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
  policy?: Policy | PolicyFunction;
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
  /** Block types that widgets may send in messages and model context. Default `["text"]`. */
  contentTypes?: ("text" | "image" | "audio" | "resource" | "resource_link")[];
  /** Default true. */
  modelContext?: boolean;
  /** Asks the user, then saves the file. */
  downloads?: boolean;
  viewState?: ViewStateStore;
  /** Quotes a widget's error text in diagnostics. That text can hold anything the widget knows. */
  scriptErrorText?: boolean;
  wasm?: WasmSource;

  onMessage?: Handler<WidgetMessage>;
  /** Default: a prompt that shows the URL. */
  onOpenLink?: Handler<string>;
  onUpdateModelContext?: Handler<ModelContextUpdate>;
  onRequestDisplayMode?: Handler<DisplayMode>;
  /** Takes the place of the `downloads` prompt. */
  onDownload?: Handler<File>;
  onSampling?: (
    params: JsonObject,
    widget: Widget,
    options: { signal: AbortSignal },
  ) => object | Promise<object>;
  onLog?: Handler<LogEntry>;
  /** Default: `console.warn`. */
  onDiagnostic?: (diagnostic: Diagnostic, widget: Widget | undefined) => unknown;
  /** Notifications outside the protocol. */
  onNotification?: Handler<{ method: string; params: JsonObject }>;
  onTraffic?: Handler<Traffic>;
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
  /** The widget itself, in place of the one that the tool names. */
  resource?: ResourceContent;
  arguments?: JsonObject;
  result?: ToolResult;
  signal?: AbortSignal;
}

export interface CallOptions extends FrameOptions {
  /** Without one, no widget is shown. */
  container?: Element | ShadowRoot;
  signal?: AbortSignal;
  /** Keeps the widget when the call fails or its result has `isError`. */
  keepOnError?: boolean;
  onProgress?: (progress: Progress) => void;
}

export interface CallOutcome {
  result: ToolResult;
  /** The result without `_meta`. */
  modelResult: ToolResult;
  widget: Widget | undefined;
}

export interface Host {
  /** Every tool, app-only ones too. Not for the model. */
  tools(): Promise<Tool[]>;
  modelTools(): Promise<Tool[]>;
  callFromModel(call: ToolCall, options?: CallOptions): Promise<CallOutcome>;
  /** Shows a call that was made elsewhere. It calls no tool. */
  mount(container: Element | ShadowRoot, options: MountOptions): Promise<Widget>;
  /** The tools that a user may launch. */
  entrypoints(): Promise<{ type: "global" | "thread"; tool: Tool }[]>;
  launch(tool: string, options?: CallOptions): Promise<CallOutcome>;
  /** Reads a tool's widget ahead of need. */
  prefetch(tool: string): Promise<void>;
  /** The latest update of each open widget. */
  modelContext(): (ModelContextUpdate & { widgetId: string; tool?: string })[];
  /** `null` puts a member back to its default. */
  setContext(changes: { [Key in keyof HostContext]?: HostContext[Key] | null }): void;
  /** Takes a notification from the server. */
  notify(notification: { method: string; params?: unknown }): void;
  /** Forgets one resource, or all of them and the tool list. */
  dropCache(uri?: string): void;
  close(): Promise<void>;
}

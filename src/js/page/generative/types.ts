import type { HostContext, HostOptions } from "../../shared/types/host.js";
import type { JsonObject, ToolCall, ToolResult } from "../../shared/types/mcp.js";
import type {
  Diagnostic,
  DisplayMode,
  ModelContextUpdate,
  WidgetMessage,
} from "../../shared/types/widget.js";
import type { CspOptions } from "./csp.js";

export type ColorScheme = "light" | "dark" | "system";

export interface ThemeOptions {
  colorScheme?: ColorScheme;
  /** Any custom properties, laid over `defaultStyles`. */
  variables?: Record<string, string>;
}

export type Theme = ColorScheme | ThemeOptions;

/** Throwing or returning `false` refuses the widget's request. */
export interface WidgetHandlers {
  /** `sendPrompt`, and other messages if there is no `onMessage`. */
  onPrompt?(text: string): unknown;
  /** An SDK widget's messages, and `sendPrompt` if there is no `onPrompt`. */
  onMessage?(message: WidgetMessage): unknown;
  /** Default: shows the user the address, and opens a new tab if they agree. */
  onOpenLink?(url: string): unknown;
  /** The widget chooses the name and the arguments: check both. */
  onCallTool?(call: ToolCall, options: { signal?: AbortSignal }): ToolResult | Promise<ToolResult>;
  onUpdateModelContext?(update: ModelContextUpdate): unknown;
  onRequestDisplayMode?(mode: DisplayMode): unknown;
  onWidgetState?(state: JsonObject | null): unknown;
}

type FromHost = "sandboxUrl" | "product" | "limits" | "wasm";

export interface WidgetOptions extends WidgetHandlers, Pick<HostOptions, FromHost> {
  container: Element | ShadowRoot;
  /** Complete code to show at once, as by `write` and `end`. */
  code?: string;
  csp?: CspOptions | string;
  /** Follows the frame's base styles. */
  css?: string;
  /** In pixels. Taller content scrolls inside the frame. */
  maxHeight?: number;
  minHeight?: number;
  /** With a wildcard `sandboxUrl`, widgets with this id have one site, and so keep their storage. */
  id?: string;
  /** Default "system". */
  theme?: Theme;
  /** The frame's accessible name. */
  title?: string;
  /** What `onWidgetState` was last given, for a widget that is shown again. */
  widgetState?: JsonObject | null;
  context?: Omit<HostContext, "theme" | "styles">;
  /** How long `end()` waits for the scripts. Default 30,000. */
  endMs?: number;
  /** Default: `console.warn`. */
  onDiagnostic?(diagnostic: Diagnostic): unknown;
  /** Gets the diagnostics of the widget's code too, with `kind` as another name for `code`. */
  onError?(error: Diagnostic & { kind: string }): unknown;
}

export interface Outcome {
  /** Whether the code ran without a diagnostic. */
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The same for the model, to be the tool call's result. */
  feedback: string;
}

export interface GenerativeWidget {
  /** The outermost iframe. `replace` swaps it. */
  readonly frame: HTMLIFrameElement;
  /** The CSP in force. */
  readonly csp: string;
  readonly code: string;
  /** Of the present code, with errors that came after `end()`. */
  readonly outcome: Outcome;
  write(chunk: string): void;
  /** Takes the next piece of a tool call's JSON text, or all its arguments so far as an object. */
  writeArguments(input: string | { code?: unknown }): void;
  /** Runs the scripts. Resolves when they have run, or cannot; it never rejects. */
  end(): Promise<Outcome>;
  /** Shows other, complete code. The old widget stays on screen until the new one has run. */
  replace(code: string): Promise<Outcome>;
  setTheme(theme: Theme): void;
  setDisplayMode(mode: DisplayMode): DisplayMode;
  notifyToolInput(input: JsonObject): void;
  notifyToolResult(result: ToolResult): void;
  close(): Promise<void>;
}

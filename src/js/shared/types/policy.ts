import type { Tool, ToolCall } from "./mcp.js";
import type { Widget } from "./widget.js";

export type Feature = "eval" | "wasm" | "blob-scripts" | "data-scripts" | "blob-media" | "forms" | "modals";
export type Permission = "camera" | "microphone" | "geolocation" | "clipboardWrite";
export type SandboxFlag = "allow-forms" | "allow-modals" | "allow-downloads";

/** What a server says that a tool does. */
export type ToolSummary = Pick<Tool, "name" | "title" | "description" | "annotations">;

/** More to go on, for a handler or a check. */
export interface Circumstances {
  /** For `allowCall`, the tool that is called. Elsewhere, the one that opened the widget. */
  tool?: ToolSummary;
  /** Whether the user pressed a key or a pointer in the widget within the last five seconds. */
  userActed: boolean;
  /** Aborts when the request is cancelled or late, or its widget closes. */
  signal: AbortSignal;
}

/** Origins, permissions and sandbox flags that a widget has, or would have. */
export type Granted = Required<
  Pick<Policy, "connect" | "media" | "script" | "frame" | "baseUri" | "permissions" | "sandbox">
> & {
  /** Those that the user adds to the policy's, if any. */
  features?: Feature[];
};

/** What the host approves. An origin is granted only if the resource also asks for it. */
export interface Policy {
  connect?: string[];
  /** A widget can also navigate itself to these origins. */
  frame?: string[];
  baseUri?: string[];
  /** `resourceDomains` that may serve images, fonts, audio and video. */
  media?: string[];
  /** `resourceDomains` that may also serve scripts and styles. */
  script?: string[];
  features?: Feature[];
  permissions?: Permission[];
  /** Sandbox flags that a resource may ask for. */
  sandbox?: SandboxFlag[];
  /** Origins whose widget pages may be framed. Such a page sets its own CSP. */
  pageOrigins?: string[];
  pageParams?: { "product-brand"?: "new" | "legacy"; "host-corner"?: "reserved" | "released" };
  /** Values of `hostInfo.name` to refuse. */
  reservedHostNames?: string[];
  /** Default true. */
  dataImages?: boolean;
  /** Lets widgets, never the model, call tools that the server does not list. */
  unlistedTools?: boolean;
  /** Lets widgets list the server's prompts. */
  prompts?: boolean;
  conventions?: "contextforge";
  /** A whole policy in place of the built one. It cannot lift the guards against navigation. */
  csp?: string;
  /** Default: only `ui://` resources. */
  allowRead?(uri: string, widget: Widget, circumstances: Circumstances): boolean | Promise<boolean>;
  allowCall?(call: ToolCall, widget: Widget, circumstances: Circumstances): boolean | Promise<boolean>;
  /** Has the user asked before a call, whether the model or a widget makes it. */
  needsApproval?(
    call: ToolCall,
    context: { tool: ToolSummary; caller: "model" | "widget" },
  ): boolean | Promise<boolean>;
}

/** The well-formed part of what a resource asks for. */
export interface Requested {
  connectDomains: string[];
  resourceDomains: string[];
  frameDomains: string[];
  baseUriDomains: string[];
  permissions: Permission[];
  sandbox: string[];
}

export type PolicyFunction = (resource: {
  uri: string;
  requested: Requested;
  tool?: ToolSummary;
  /** The HTML's SHA-256, in hexadecimal. Missing on a page that is not a secure context. */
  htmlHash?: string;
}) => Policy | Promise<Policy>;

export interface Limits {
  resourceBytes: number;
  messageBytes: number;
  messageDepth: number;
  modelContextBytes: number;
  viewStateBytes: number;
  callsInFlight: number;
  messagesPerWindow: number;
  linksPerWindow: number;
  requestsPerWindow: number;
  handshakesPerWindow: number;
  logsPerWindow: number;
  trafficPerWindow: number;
  rateWindowMs: number;
  frameHeight: number;
  callMs: number;
  callCeilingMs: number;
  questionRounds: number;
  showMs: number;
  teardownMs: number;
  handshakeMs: number;
  remounts: number;
  retries: number;
  pulseMs: number;
  widgetTools: number;
  widgetToolMs: number;
  widgetToolBytes: number;
}

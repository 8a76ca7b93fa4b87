import type { ContentBlock, JsonObject } from "./mcp.js";
import type { Feature, Granted, Policy, ToolSummary } from "./policy.js";

/** Your own name for an MCP server. A server can call itself anything, so its word is not used. */
export interface ServerName {
  /** Stored answers are kept under it. It must differ for each server, and stay the same for one. */
  id: string;
  /** Shown to the user. */
  name: string;
}

interface Asked {
  server: ServerName | undefined;
  /** The server chose this title. Show it as text, beside the server's name. */
  widget: { title: string; resourceUri: string };
  /** Aborts when nobody waits for the answer any more. */
  signal: AbortSignal;
}

/** What a resource asks for beyond the policy. */
export interface GrantQuestion extends Asked {
  kind: "grant";
  grant: Granted;
}

export interface ToolQuestion extends Asked {
  kind: "call";
  action: "tool";
  /** Set where the model calls one of the widget's own tools. */
  caller?: "model";
  tool: ToolSummary;
  arguments: JsonObject;
  /** Only widgets can call this tool, so the answer "widget" would cover it. */
  appOnly?: true;
}

/** A message to the model, sent with no gesture from the user. */
export interface MessageQuestion extends Asked {
  kind: "call";
  action: "message";
  content: ContentBlock[];
}

export type Question = GrantQuestion | ToolQuestion | MessageQuestion;
/** "widget" also allows the asking widget's calls to app-only tools, while it is open. */
export type Answer = "once" | "always" | "widget" | "deny";
export type Ask = (question: Question) => Answer | Promise<Answer>;

export interface ConsentStore {
  get(key: string): string | null | undefined | Promise<string | null | undefined>;
  set(key: string, value: string): unknown;
  delete(key: string): unknown;
}

export interface ConsentOptions {
  ask: Ask;
  /** Needs the `server` option. Without a store, "always" lasts as long as the host. */
  store?: ConsentStore;
  /** Default "writes": tools that are not marked read-only. "none" also lets messages through. */
  calls?: "none" | "writes" | "all";
  /** The most that may be asked for. Default: whatever a policy could approve. */
  ceiling?: Pick<Policy, Exclude<keyof Granted, "features">>;
  /** The features that the user may grant to a resource that lists `blob:` or the like. Default: none. */
  features?: Feature[];
}

/** One "always". */
export type StoredConsent = { id: string } & (
  { kind: "grant"; grant: Granted } | { kind: "tool"; tool: string } | { kind: "message" }
);

/** Who asked for what, the verdict and the rule. It holds no arguments, results or `_meta`. */
export interface AuditRecord {
  /** As `Date.now()` gives it. */
  time: number;
  server?: ServerName;
  caller: "widget" | "model" | "user";
  /** On a server this is what the page says, which anyone could have written. */
  widget?: { id: string; resourceUri: string };
  action: "mount" | "grant" | "call" | "read" | "link" | "message" | "download" | "question" | "request";
  tool?: string;
  /** A `ui://` URI without its query, or the origin of any other. */
  url?: string;
  /** Of a mount. */
  csp?: string;
  grant?: Granted;
  verdict: "allow" | "deny";
  rule:
    | "visibility"
    | "policy"
    | "allowCall"
    | "allowRead"
    | "scheme"
    | "handler"
    | "user"
    | "stored"
    | "limit"
    | "protocol"
    | "origin";
}

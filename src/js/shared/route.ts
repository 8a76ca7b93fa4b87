// What `remoteClient` and `handle` agree on. docs/api.md describes the whole exchange.
import type { OnElicit } from "./types/elicit.js";
import type { Host, HostOptions } from "./types/host.js";
import type { Progress, Tool } from "./types/mcp.js";
import type { Diagnostic } from "./types/widget.js";

/** A request that accepts this gets one line of JSON for each step of progress, then its answer. */
export const LINES = "application/x-ndjson";

/** Holds `ListVersions` as JSON, on an answer that is not streamed. */
export const LISTS_HEADER = "casement-lists";

/** The `ttlMs` of a read by GET, which is newer than that of a body from the browser's cache. */
export const TTL_HEADER = "casement-ttl";

/** Names a widget's call, so that it runs once though a browser or a proxy sends its request again. */
export const CALL_HEADER = "casement-call";

/** The page has withdrawn a question. Its `requestState` is the start of that question's. */
export const WITHDRAW = "casement/withdraw";

/** Asks what became of a question's call, which is named in the same way. The result is `{ fate? }`. */
export const FATE = "casement/fate";
export type Fate = "waiting" | "running" | "unknown" | "ran" | "stopped" | "never-ran";

/** Asks how a call's task is doing. The call is named in the same way, and the result is a `TaskStatus`. */
export const TASK = "casement/task";
/** Once it no longer works, the call is sent again with its seal, for the result or the task's questions. */
export type TaskStatus = { isWorking: boolean; message?: string; pollMs?: number };

/** Asks for the key to a result's live part, by its `id`. The result is `{ key? }`. */
export const LIVE_KEY = "casement/live-key";

/** Picks one server at the route of `createHosts`. A GET without it gives a `ServerList`. */
export const SERVER_PARAMETER = "server";
export interface ServerList {
  version: 1;
  user: string;
  servers: { key: string; id: string; name: string }[];
}

/** Beside `tool`: the hash that the widget is expected to have. A browser may keep such an answer for good. */
export const VERSION_PARAMETER = "version";

export const withQuery = (address: string, query: object): string =>
  `${address}${address.includes("?") ? "&" : "?"}${new URLSearchParams({ ...query })}`;

/** On the script that holds `HeadData`. */
export const HEAD_ATTRIBUTE = "data-casement-head";
export type HeadAnswer = { body: string; headers: [string, string][] };
/** What `headTags` tells the page, each by the address that the page would ask. */
export interface HeadData {
  version: 1;
  servers: Record<string, HeadAnswer>;
  tools: Record<string, HeadAnswer>;
  /** The address that the head has started, with its `VERSION_PARAMETER` if that was known in time. */
  widgets: Record<string, string>;
}

/** Whom the route serves. `keys` open the private parts of their results, by each key's id. */
export type RouteUser = { user?: string; keys?: Record<string, string> };

/** Holds `HostNames` as JSON, percent-encoded. */
export const HOST_HEADER = "casement-host";

/** A server host's `server.id`, and its keys in `aiTools` as far as this instance has seen them. */
export type HostNames = { id?: string; keys?: string[] };

/** On `remoteClient` and on its host. It gives the route's user, as last heard or else asked for. */
export const ROUTE_USER = Symbol.for("casement.routeUser");

/** On `remoteClient` and on its host. It gives the route's names, as last heard or asked anew. */
export const ROUTE_NAMES = Symbol.for("casement.routeNames");
/** On `remoteClient`: the tool list is about to be needed, and this tool's widget. */
export const EXPECT = Symbol.for("casement.expect");
/** On `remoteClient`: it makes an `onElicit` open a sign-in that the user accepts. */
export const OFFERING_SIGN_IN = Symbol.for("casement.offeringSignIn");
/** On `remoteClient`: its address and options, by which one that each render makes anew is known again. */
export const MADE_FROM = Symbol.for("casement.madeFrom");
/** How many tools' widgets are asked for before the list has come. Tools can share one, which is then read twice. */
export const MOST_EXPECTED = 4;

/** On `remoteClient`: reads what no widget needs yet, and keeps it for the host. What fails gives nothing. */
export const AHEAD = Symbol.for("casement.ahead");
export interface Ahead {
  tools(): Promise<Tool[]>;
  widget(which: { tool: string; uri: string }): Promise<RouteMessage | undefined>;
  forget(): void;
}
/** On `remoteClient`: gives a host that warms itself. So the core holds none of that code. */
export const WITH_WARMING = Symbol.for("casement.withWarming");
/** On such a host: the model is at work. */
export const WARM = Symbol.for("casement.warm");
/** On a policy function that can be called ahead of need. It holds that function, so a wrapper's copy is right. */
export const ASKS_NOBODY = Symbol.for("casement.asksNobody");

export type KnowsRoute = {
  [MADE_FROM]?: unknown[];
  [AHEAD]?: Ahead;
  [WITH_WARMING]?: (
    host: Host,
    options: HostOptions,
    loadCore: () => Promise<(options: HostOptions) => Promise<Host>>,
  ) => Host;
  [OFFERING_SIGN_IN]?: (onElicit: OnElicit) => OnElicit;
  [ROUTE_NAMES]?: (isFresh: boolean) => Promise<HostNames | undefined>;
  [ROUTE_USER]?: () => Promise<RouteUser & { liveKeyOf?(id: string): Promise<string | undefined> }>;
  [EXPECT]?: (tool?: string) => void;
};

/** A value that the page has not seen means that the list has changed. */
export type ListVersions = Partial<Record<"tools" | "resources" | "prompts", string>>;

export interface Answer {
  result?: object;
  /** What a widget may be told. */
  error?: { code: number; message: string; data?: unknown };
  /** Why, if Casement refused or the connection failed. */
  problem?: Diagnostic;
}

/** All of a response, or one line of a streamed one. */
export type RouteMessage = Answer & {
  progress?: Progress;
  lists?: ListVersions;
  /** Beside the list of tools. */
  caller?: RouteUser;
  /** Beside a widget that was asked for by its tool: its address, and the resources if it needs them. */
  uri?: string;
  listing?: object;
};

// Keeps one <casement-widget> for each call of a conversation that has a widget.
import { CasementError } from "../../shared/error.js";
import { unknownOptions, warn } from "../../shared/options.js";
import { WARM } from "../../shared/route.js";
import type { Host } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { widgetUriOf } from "../../shared/widget-uri.js";
import type { CasementWidgetElement, ShownCall } from "../element/index.js";
import type { WarmHost } from "../warm/warming.js";
import { callsOf, type StreamCall, type StreamMessage } from "./calls.js";
import type { WidgetContext } from "./to-model.js";

export interface StreamWidgetsOptions {
  /** A host for each server, under the `serverId` of its events. */
  hosts: Record<string, Host>;
  /** Puts a new element in the page, beside the message that holds its call. Moving it later restarts it. */
  place(element: CasementWidgetElement, messageId: string): void;
  /** Whose tool a name of the model's is. With it, a widget starts while its arguments stream. */
  toolOf?(name: string): { server: string; tool: string } | undefined;
  /** What `modelContext()` gave when the conversation was saved. */
  modelContext?: readonly WidgetContext[];
  /** Default: `console.warn`. */
  onDiagnostic?(diagnostic: Diagnostic): unknown;
}

export interface StreamWidgets {
  /** Brings the widgets up to date. Once the run is over, a call with no result counts as stopped. */
  show(messages: readonly StreamMessage[], options?: { running?: boolean }): Promise<void>;
  /** What the widgets have told the model. */
  modelContext(): WidgetContext[];
  /** Lets each widget finish, and removes it. */
  close(): Promise<void>;
}

/** A tool that declares a widget. */
interface Declared {
  server: string;
  tool: string;
  resourceUri: string;
}

interface Shown {
  element: CasementWidgetElement;
  server: string;
}

/** The event says whose widget it is. Before that, only the embedder's `toolOf` does. */
function describe(
  { event, input, state, isPast, isApproved }: StreamCall,
  declared: Declared | undefined,
  isRunning: boolean,
): (ShownCall & { server?: string }) | undefined {
  if (event) {
    const { server, resourceUri, result } = event;
    const isDeclared = declared?.server === server && declared?.resourceUri === resourceUri;
    return isDeclared
      ? { server, tool: declared.tool, arguments: input, result }
      : { server, resourceUri, arguments: event.input, result };
  }
  const isOver = isPast || !isRunning;
  if (state === "held") return undefined;
  // A call that failed gets an answer and no event.
  if (!declared || (state === "answered" && isOver)) return undefined;
  const { server, tool } = declared;
  const cancelled = isOver ? "The call was stopped." : undefined;
  const given = state === "writing" ? { partialArguments: input } : { arguments: input };
  // The stream does not say whether a call will need approval.
  return { server, tool, ...given, cancelled, held: !isApproved };
}

function checkOptions({ hosts, place }: Partial<StreamWidgetsOptions> = {}): void {
  const wrong = (message: string, hint: string): Error => new CasementError("invalid-option", message, hint);
  if (!hosts || !Object.values(hosts).every((host) => typeof host?.mount === "function"))
    throw wrong("hosts must name each server's host.", "Give { [serverId]: host }.");
  if (typeof place !== "function") throw wrong("place must be a function.", "Have it append the element.");
  if (!globalThis.customElements?.get("casement-widget"))
    throw wrong("<casement-widget> is not defined.", 'Import "casement/element" in the page first.');
}

/** Shows the widgets of one conversation with an agent that sends `mcp-apps` events. It calls no tool. */
export function streamWidgets(options: StreamWidgetsOptions): StreamWidgets {
  checkOptions(options);
  const { place, toolOf, onDiagnostic = warn } = options;
  const known = ["hosts", "place", "toolOf", "modelContext", "onDiagnostic"] as const;
  for (const unknown of unknownOptions("streamWidgets", options, known)) onDiagnostic(unknown);
  const hosts = new Map(Object.entries(options.hosts));
  const saved = new Map(options.modelContext?.map((entry) => [entry.key, entry]));
  const lookups = new Map<string, Promise<Declared | undefined>>();
  const shown = new Map<string, Shown>();
  const reported = new Set<string | undefined>();
  /** The calls that this page has seen run. */
  const live = new Set<string>();
  let latest: readonly StreamCall[] = [];

  async function lookUp(name: string | undefined): Promise<Declared | undefined> {
    const named = name === undefined ? undefined : toolOf?.(name);
    // With no list, the widget waits for its event, and then reports what is wrong.
    const tools =
      named &&
      (await hosts
        .get(named.server)
        ?.tools()
        .catch(() => []));
    const resourceUri = widgetUriOf(tools?.find((tool) => tool.name === named?.tool));
    return named && typeof resourceUri === "string" ? { ...named, resourceUri } : undefined;
  }

  function declaredBy({ key, name }: StreamCall): Promise<Declared | undefined> | undefined {
    const id = JSON.stringify([key, name]);
    if (!lookups.has(id)) lookups.set(id, lookUp(name));
    return lookups.get(id);
  }

  function reportUnknown(server: string | undefined): void {
    if (reported.has(server)) return;
    reported.add(server);
    const named = server === undefined ? "no server" : `the server ${JSON.stringify(server.slice(0, 80))}`;
    const hint = "Give the toolset an id on your server, and put its host under that id in hosts.";
    onDiagnostic(new CasementError("server-unknown", `An event names ${named}, so it has no host.`, hint));
  }

  function draw({ key, messageId }: StreamCall, server: string, call: ShownCall): void {
    const before = shown.get(key);
    const element = before?.element ?? document.createElement("casement-widget");
    const unset = { tool: null, resourceUri: null, partialArguments: null, arguments: null, result: null };
    const { content, structuredContent, server: owner } = saved.get(key) ?? {};
    const modelContext = owner === server ? { content, structuredContent } : undefined;
    Object.assign(
      element,
      unset,
      { cancelled: null, held: null, host: hosts.get(server), modelContext },
      call,
    );
    element.restored = !live.has(key);
    shown.set(key, { element, server });
    if (before) return;
    element.setAttribute("widget-key", key);
    place(element, messageId);
  }

  return {
    async show(messages, { running = false } = {}) {
      if (running) for (const host of hosts.values()) (host as WarmHost)[WARM]?.();
      const calls = (latest = callsOf(messages));
      for (const { key, isPast } of calls) if (running && !isPast) live.add(key);
      const declared = await Promise.all(calls.map(declaredBy));
      if (calls !== latest) return;
      const stale = new Map(shown);
      for (const [at, call] of calls.entries()) {
        const described = describe(call, declared[at], running);
        if (!described) continue;
        const { server, ...shownCall } = described;
        if (server === undefined || !hosts.has(server)) {
          reportUnknown(server);
          continue;
        }
        draw(call, server, shownCall);
        stale.delete(call.key);
      }
      for (const [key, { element }] of stale) {
        element.remove();
        shown.delete(key);
      }
    },

    modelContext() {
      const current = [...hosts].flatMap(([server, host]) =>
        host
          .modelContext()
          .flatMap(({ key = "", tool, content, structuredContent }): WidgetContext[] =>
            shown.get(key)?.server === server
              ? [{ version: 1, key, server, tool, content, structuredContent }]
              : [],
          ),
      );
      // A widget that has not come back yet still counts, or saving now would lose what it said.
      const isAway = (key: string): boolean => {
        const element = shown.get(key)?.element;
        return latest.some((call) => call.key === key) && !element?.widget && element?.state !== "closed";
      };
      return [...current, ...[...saved.values()].filter(({ key }) => isAway(key))];
    },

    async close() {
      const elements = [...shown.values()].map(({ element }) => element);
      latest = [];
      shown.clear();
      await Promise.all(elements.map((element) => element.close().then(() => element.remove())));
    },
  };
}

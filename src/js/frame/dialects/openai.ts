// Gives a widget that was written for the Apps SDK its `window.openai`.
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";
import { hasApp, notify, request } from "../client.js";
import { ask, carried, connect, type Launch, say, showPage } from "./start.js";

const NO_INSETS = { top: 0, right: 0, bottom: 0, left: 0 };
/** Time for a widget that has heard of its result to read it. */
const READING_MS = 1000;
const CALL_VALUES = ["toolInput", "toolOutput", "toolResponseMetadata"];

const page = carried<[string, string]>();
const globals: JsonObject = {};
/** The values of the call that the widget found missing, and has not looked for since. */
const missed = new Set<string>();
let hasResult = false;
/** Settles once the state that the widget has set has reached the host. */
let stateSaved = Promise.resolve();

function read(name: string, values = globals): unknown {
  if (!CALL_VALUES.includes(name)) return values[name];
  if (hasResult) missed.clear();
  else if (values[name] === null) missed.add(name);
  else missed.delete(name);
  return values[name];
}

/** `values`, for a widget to read. */
function watched(values: JsonObject): JsonObject {
  const members = Object.keys(values).map((name) => [
    name,
    { get: () => read(name, values), set: (value: unknown) => (values[name] = value), enumerable: true },
  ]);
  return Object.defineProperties({}, Object.fromEntries(members));
}

function globalsOf({ context, input, result }: Launch): JsonObject {
  const { theme, displayMode, locale, containerDimensions: room, deviceCapabilities, platform } = context;
  return {
    theme,
    displayMode,
    locale,
    maxHeight: room?.height ?? room?.maxHeight,
    safeArea: { insets: context.safeAreaInsets ?? NO_INSETS },
    userAgent: {
      device: { type: platform === "mobile" ? "mobile" : "desktop" },
      capabilities: { hover: false, touch: false, ...deviceCapabilities },
    },
    view: { mode: displayMode },
    toolInput: input ?? null,
    toolOutput: result?.structuredContent ?? null,
    toolResponseMetadata: result?._meta ?? null,
  };
}

function setGlobals(values: JsonObject): void {
  // React compares by identity, so an equal value keeps the one that it has.
  const changed = Object.entries(values).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(globals[name]),
  );
  if (changed.length === 0) return;
  Object.assign(globals, Object.fromEntries(changed));
  const detail = { globals: watched(Object.fromEntries(changed)) };
  dispatchEvent(new CustomEvent("openai:set_globals", { detail }));
}

/** A widget that reads its call once, and came too early, can only start again. An `App` hears of the result by itself. */
function restartIfMissed(): void {
  if (!hasApp && [...missed].some((name) => globals[name] !== null)) notify("casement/restart");
}

function takeNews(launch: Launch): void {
  if (launch.result && !hasResult) setTimeout(restartIfMissed, READING_MS);
  hasResult = !!launch.result;
  setGlobals(globalsOf(launch));
}

const requestClose = (): Promise<void> => stateSaved.then(() => notify("ui/notifications/request-teardown"));

function closeIfAsked(result: ToolResult): void {
  if (result._meta?.["openai/closeWidget"] === true) void requestClose();
}

async function callTool(name: string, input: JsonObject = {}): Promise<JsonObject> {
  const result: ToolResult = await request("tools/call", { name, arguments: input ?? {} });
  closeIfAsked(result);
  const texts = (result.content ?? []).filter(({ type }) => type === "text").map(({ text }) => text);
  // Older widgets read these two names.
  return { result: texts.join("\n"), meta: result._meta, ...result };
}

/** Sends the newest state, one at a time, so that typing does not use up the widget's requests. */
function stateSaver({ capabilities, context }: Launch): (state: JsonObject | null) => Promise<void> {
  async function save(state: JsonObject | null): Promise<void> {
    // A state in parts says itself what the model may see.
    const shown = ["modelContent", "privateContent"].some((key) => key in Object(state))
      ? state?.modelContent
      : state;
    const text = typeof shown === "string" ? shown : JSON.stringify(shown);
    await Promise.allSettled([
      "viewState" in context && request("ui/set-view-state", { state }),
      capabilities.updateModelContext &&
        request("ui/update-model-context", { content: shown == null ? [] : [{ type: "text", text }] }),
    ]);
  }
  let saved: unknown = globals.widgetState;
  return (state) => {
    setGlobals({ widgetState: state ?? null });
    return (stateSaved = stateSaved.then(async () => {
      if (saved === globals.widgetState) return;
      saved = globals.widgetState;
      await save(saved as JsonObject | null);
    }));
  };
}

/** Widgets test for a method before they use it, so one that this host cannot serve is absent. */
function methodsFor(launch: Launch): JsonObject {
  const { serverTools, message, openLinks } = launch.capabilities;
  return {
    ...(!!serverTools && { callTool }),
    ...(!!message && {
      sendFollowUpMessage: async ({ prompt }: JsonObject) => stateSaved.then(() => say(prompt)),
    }),
    ...(!!openLinks && {
      openExternal: ({ href }: JsonObject) => void ask("ui/open-link", { url: href }).catch(() => {}),
    }),
    setWidgetState: stateSaver(launch),
    requestDisplayMode: async ({ mode }: JsonObject) => request("ui/request-display-mode", { mode }),
    notifyIntrinsicHeight: (height: number) => notify("ui/notifications/size-changed", { height }),
    requestClose,
  };
}

void connect("casement-openai", takeNews).then((launch) => {
  Object.assign(globals, globalsOf(launch), { widgetState: launch.context.viewState ?? null });
  Object.assign(globals, methodsFor(launch));
  hasResult = !!launch.result;
  Object.assign(window, { openai: new Proxy(globals, { get: (_, name: string) => read(name) }) });
  showPage(page);
});

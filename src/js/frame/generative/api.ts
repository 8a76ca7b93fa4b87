import type { JsonObject } from "../../shared/types/mcp.js";
import { PROMPT_MARK } from "../../shared/generative-methods.js";
import { request } from "../client.js";

/** What widget code reads as `casement`. */
export const facts: JsonObject = {
  theme: undefined,
  displayMode: undefined,
  widgetState: null,
  toolInput: undefined,
  toolResult: undefined,
};

const EVENTS: Record<string, string> = {
  theme: "themechange",
  displayMode: "displaymodechange",
  toolInput: "toolinput",
  toolResult: "toolresult",
};

let isListening = false;

export function announce(name: string): void {
  if (isListening) dispatchEvent(new CustomEvent(EVENTS[name] as string, { detail: facts[name] }));
}

export function learn(name: string, value: unknown): void {
  // An SDK App's handshake makes the host send the tool data again.
  if (value === undefined || JSON.stringify(value) === JSON.stringify(facts[name])) return;
  facts[name] = value;
  announce(name);
}

/** Tool data that came before the scripts ran is announced now that they can hear it. */
export function startEvents(): void {
  isListening = true;
  for (const name of ["toolInput", "toolResult"]) if (facts[name]) announce(name);
}

async function ask(method: string, params: JsonObject): Promise<void> {
  if ((await request(method, params)).isError) throw new Error(`The host refused ${method}.`);
}

const textBlocks = (text: unknown, more?: JsonObject): JsonObject[] => [
  { type: "text", text: String(text), ...more },
];

const functions = {
  sendPrompt: (text: string) =>
    ask("ui/message", { role: "user", content: textBlocks(text, { name: PROMPT_MARK }) }),
  openLink: (url: string | URL) => ask("ui/open-link", { url: String(url) }),
  callTool: (name: string, input: JsonObject = {}) => request("tools/call", { name, arguments: input }),
  updateModelContext(update: string | JsonObject) {
    if (typeof update === "string") return ask("ui/update-model-context", { content: textBlocks(update) });
    const isProtocolForm = Array.isArray(update.content) || "structuredContent" in update;
    return ask("ui/update-model-context", isProtocolForm ? update : { structuredContent: update });
  },
  requestDisplayMode: async (mode: string) => (await request("ui/request-display-mode", { mode })).mode,
  async setWidgetState(state: JsonObject | null) {
    await ask("ui/set-view-state", { state });
    facts.widgetState = state;
  },
};

/** Plain properties, so that a widget which declares one of these names for itself still runs. */
export function exposeApi(): void {
  Object.assign(window, functions, { casement: Object.assign(facts, functions) });
}

import type { HostOptions } from "../../shared/types/host.js";
import type { PlainClient } from "../../shared/types/mcp.js";
import type { WidgetMessage } from "../../shared/types/widget.js";
import { PROMPT_MARK } from "../../shared/generative-methods.js";
import type { WidgetHandlers, WidgetOptions } from "./types.js";

function routeMessages({ onPrompt, onMessage }: WidgetHandlers): HostOptions["onMessage"] {
  if (!onPrompt && !onMessage) return undefined;
  return (message: WidgetMessage) => {
    const text = message.content.map((block) => block.text).join("\n");
    const isPrompt = message.content.some((block) => block.name === PROMPT_MARK);
    if (!onMessage || (onPrompt && isPrompt)) return onPrompt?.(text);
    return onMessage(isPrompt ? { role: "user", content: [{ type: "text", text }] } : message);
  };
}

/** Stands in for a server, so that calls meet the core's limits, timeout and cancellation. */
function clientFor(onCallTool: NonNullable<WidgetHandlers["onCallTool"]>): PlainClient {
  return {
    listTools: async () => ({ tools: [] }),
    readResource: () => Promise.reject(new Error("This host has no resources.")),
    callTool: async (call, options) =>
      onCallTool({ name: call.name, arguments: call.arguments ?? {} }, { signal: options?.signal }),
  };
}

/** The host options that give each handler its meaning, and its default when it is left out. */
export function hostHandlers(options: WidgetOptions): Partial<HostOptions> {
  const { onOpenLink, onCallTool, onUpdateModelContext, onRequestDisplayMode, onWidgetState } = options;
  let state = options.widgetState ?? null;
  return {
    onMessage: routeMessages(options),
    onOpenLink: onOpenLink && ((url) => onOpenLink(url)),
    client: onCallTool && clientFor(onCallTool),
    modelContext: !!onUpdateModelContext,
    onUpdateModelContext: onUpdateModelContext && ((update) => onUpdateModelContext(update)),
    onRequestDisplayMode: (mode) => (onRequestDisplayMode ? onRequestDisplayMode(mode) : false),
    viewState: {
      load: () => state,
      async save(next) {
        if (!onWidgetState) return;
        if ((await onWidgetState(next)) === false) throw new Error("The host refused the state.");
        state = next;
      },
    },
  };
}

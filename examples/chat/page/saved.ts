// The conversation between reloads. Its tool parts can open each result's `_meta`, so a real product
// guards them as it would a credential.
import type { UIMessage } from "ai";
import type { ModelContextUpdate, ViewStateStore } from "casement";

export type Message = UIMessage<{ fromWidget?: string }>;

export interface Saved {
  messages: Message[];
  /** Each widget's last model context, by its tool call's id. */
  contexts: Record<string, ModelContextUpdate>;
}

const KEY = "example-chat:1";

export function load(): Saved {
  try {
    const { messages, contexts } = JSON.parse(localStorage.getItem(KEY) ?? "");
    if (Array.isArray(messages) && contexts) return { messages, contexts };
  } catch {
    // Nothing was saved, or storage is blocked.
  }
  return { messages: [], contexts: {} };
}

export function save(saved: Saved): void {
  try {
    localStorage.setItem(KEY, JSON.stringify(saved));
  } catch {
    console.warn("The conversation could not be saved.");
  }
}

const VIEW_PREFIX = "example-chat-view:1:";

/** What each widget saved of its own view. A widget's key is its tool call's id. */
export const viewStates: ViewStateStore = {
  load: ({ key }) => JSON.parse(localStorage.getItem(VIEW_PREFIX + key) ?? "null"),
  save: (state, { key }) => localStorage.setItem(VIEW_PREFIX + key, JSON.stringify(state)),
};

export function forgetViewStates(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(VIEW_PREFIX)) localStorage.removeItem(key);
}

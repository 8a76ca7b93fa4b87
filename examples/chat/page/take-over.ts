import type { Conversation, WidgetState } from "../shared.js";
import { importChat } from "./api.js";

const KEY = "example-chat:1";
const VIEW_PREFIX = "example-chat-view:1:";

function read(): (Conversation & { names: string[] }) | undefined {
  try {
    const { messages, contexts } = JSON.parse(localStorage.getItem(KEY) ?? "");
    const widgets = new Map<string, WidgetState>(
      Object.keys(contexts).map((key) => [key, { context: contexts[key] }]),
    );
    const views = Object.keys(localStorage).filter((name) => name.startsWith(VIEW_PREFIX));
    for (const name of views) {
      const key = name.slice(VIEW_PREFIX.length);
      widgets.set(key, { ...widgets.get(key), view: JSON.parse(localStorage[name]) });
    }
    return { messages, widgets: Object.fromEntries(widgets), names: [KEY, ...views] };
  } catch {
    // Nothing was saved, or storage is blocked.
    return undefined;
  }
}

/** Moves a conversation that an earlier version left in this browser to the server. It stays here until that has worked. */
export async function takeOverSaved(): Promise<void> {
  const saved = read();
  if (!saved) return;
  const { names, ...conversation } = saved;
  // Two tabs that both do this name the same chat.
  const hash = await crypto.subtle.digest(
    "SHA-256",
    new TextEncoder().encode(JSON.stringify(conversation.messages)),
  );
  await importChat(`saved-${new BigUint64Array(hash)[0]}`, conversation);
  for (const name of names) localStorage.removeItem(name);
}

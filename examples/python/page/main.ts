import { contextText, createHost } from "casement";
import { messageText, type StreamMessage, streamWidgets, type WidgetContext } from "casement/ag-ui";
import "casement/element";
import { remoteClient } from "casement/remote";
import { agUi, aiSdk, textOf, type Turn } from "./streams.js";

interface Saved {
  version: 1;
  messages: readonly StreamMessage[];
  modelContext: WidgetContext[];
}

const find = <Found extends HTMLElement>(selector: string): Found =>
  document.querySelector(selector) as Found;
const [input, sendButton] = [find<HTMLInputElement>("input"), find<HTMLButtonElement>("form button")];
const stream = new URLSearchParams(location.search).get("stream") === "ai-sdk" ? "ai-sdk" : "ag-ui";
const storageKey = `casement-python-${stream}`;
const saved: Partial<Saved> = JSON.parse(sessionStorage.getItem(storageKey) ?? "{}");
const rows = new Map<string, HTMLElement>();
let messages = saved.messages ?? [];
let running = false;
let turnsWithoutUser = 0;

const host = await createHost({
  hostInfo: { name: "Casement with pydantic-ai", version: "1.0.0" },
  server: { id: "packing", name: "Packing" },
  client: remoteClient("/api/widgets"),
  context: { theme: "light" },
  onMessage(message, _widget, { userActed }) {
    // Returning false refuses it. A widget that speaks by itself could keep the model busy for ever.
    if (running || (!userActed && turnsWithoutUser >= 3)) return false;
    return void send(messageText(message), userActed);
  },
});

const widgets = streamWidgets({
  hosts: { packing: host },
  // Every tool of this agent is that server's, under its own name.
  toolOf: (tool) => ({ server: "packing", tool }),
  modelContext: saved.modelContext,
  place(element, messageId) {
    element.setAttribute("bar", "");
    rows.get(messageId)?.lastChild?.before(element);
  },
});

function save(): void {
  const conversation: Saved = { version: 1, messages, modelContext: widgets.modelContext() };
  sessionStorage.setItem(storageKey, JSON.stringify(conversation));
}

const isContext = ({ id }: StreamMessage): boolean => id.startsWith("context-");

/** Context that has changed goes into the history and stays there, so that each request extends the last. */
function newContext(): Turn["said"] {
  const [text, last] = [contextText(widgets.modelContext()), messages.findLast(isContext)];
  return text && text !== (last && textOf(last)) ? [{ id: `context-${crypto.randomUUID()}`, text }] : [];
}

function show(latest: readonly StreamMessage[]): void {
  messages = latest;
  for (const message of messages.filter((one) => !isContext(one))) {
    const row = rows.get(message.id) ?? find("main").appendChild(document.createElement("article"));
    rows.set(message.id, Object.assign(row, { className: message.role }));
    (row.lastChild ?? row.appendChild(document.createElement("p"))).textContent = textOf(message);
  }
  sendButton.disabled = running;
  void widgets.show(messages, { running });
  save();
}

async function send(text: string, userActed = true): Promise<void> {
  turnsWithoutUser = userActed ? 0 : turnsWithoutUser + 1;
  running = true;
  find("[role=alert]").textContent = "";
  const turn = {
    history: messages,
    said: [...newContext(), { id: crypto.randomUUID(), text }],
    onMessages: show,
  };
  await (stream === "ag-ui" ? agUi(turn) : aiSdk(turn)).catch((error: Error) => {
    find("[role=alert]").textContent = `The agent failed: ${error.message}`;
  });
  running = false;
  show(messages);
}

find("form").addEventListener("submit", (event) => {
  event.preventDefault();
  if (running) return;
  void send(input.value);
  input.value = "";
});
find("#forget").addEventListener("click", () => (sessionStorage.removeItem(storageKey), location.reload()));
find("main").addEventListener("casement-modelcontext", save);
find(`[href$=${stream}]`).ariaCurrent = "page";
if (messages.length > 0) input.value = "";
show(messages);

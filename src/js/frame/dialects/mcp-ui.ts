// Carries the messages of a widget that was written for mcp-ui.
import type { JsonObject } from "../../shared/types/mcp.js";
import type { McpUiData } from "../../shared/types/mcp-ui.js";
import { notify, request } from "../client.js";
import { ask, carried, connect, type Launch, say, showPage } from "./start.js";

interface Message {
  type: string;
  messageId?: string;
  payload?: JsonObject;
}

const { page, url, renderData, height } = carried<McpUiData>();
const host = parent;
const postToHost = host.postMessage.bind(host);
let launch: Launch;
let reply = (data: Message): void =>
  void dispatchEvent(new MessageEvent("message", { data, source: parent }));

const ACTIONS: Record<string, (payload: JsonObject) => unknown> = {
  tool: ({ toolName, params }) => request("tools/call", { name: toolName, arguments: params ?? {} }),
  prompt: ({ prompt }) => say(prompt),
  intent: ({ intent, params }) => say(params ? `${intent}: ${JSON.stringify(params)}` : intent),
  link: (payload) => ask("ui/open-link", { url: payload.url }),
  notify: ({ message }) => notify("notifications/message", { level: "info", data: message }),
  "ui-size-change": (size) => notify("ui/notifications/size-changed", { height: size.height }),
};

function sendRenderData(messageId?: string): void {
  const { theme, locale, displayMode, containerDimensions } = launch.context;
  const { input: toolInput, result } = launch;
  const facts = { toolInput, toolOutput: result?.structuredContent, theme, locale, displayMode };
  const payload = { renderData: { ...facts, maxHeight: containerDimensions?.maxHeight, ...renderData } };
  reply({ type: "ui-lifecycle-iframe-render-data", messageId, payload });
}

async function hear({ type, messageId, payload }: Message): Promise<void> {
  if (type === "ui-lifecycle-iframe-ready" || type === "ui-request-render-data")
    return sendRenderData(messageId);
  // Widgets look for the id in either place.
  const answer = (kind: string, more?: JsonObject): unknown =>
    messageId !== undefined && reply({ type: kind, messageId, payload: { messageId, ...more } });
  answer("ui-message-received");
  try {
    const act = Object.hasOwn(ACTIONS, type) ? ACTIONS[type] : undefined;
    // The host has no such method, and says so to the widget and in a diagnostic.
    const response = await (act ? act(payload ?? {}) : request(`mcp-ui/${type}`, {}));
    answer("ui-message-response", { response: response ?? {} });
  } catch (error) {
    answer("ui-message-response", { error: { message: (error as Error).message } });
  }
}

const isOurs = (message: any): message is Message => typeof message?.type === "string" && !message.jsonrpc;

function showOwnPage(parts: [string, string]): void {
  // Later, as from a real parent: a widget may start to listen only after it has posted.
  const postMessage = (message: unknown): void =>
    isOurs(message) ? void setTimeout(hear, 0, message) : postToHost(message, "*");
  if (host instanceof MessagePort) Object.assign(host, { postMessage });
  else Object.assign(window, { parent: Object.assign(new MessageChannel().port1, { postMessage }) });
  showPage(parts, () => addEventListener("load", () => renderData && sendRenderData()));
}

/** The policy's `frame-src` decides whether it loads. */
function framePage(src: string): void {
  const frame = Object.assign(document.createElement("iframe"), { src, title: "Widget page" });
  frame.style.cssText = "position:fixed;inset:0;width:100%;height:100%;border:0";
  document.body.append(frame);
  // A page in a sandbox with no site of its own has no origin to name.
  const target = origin === "null" ? "*" : new URL(src).origin;
  reply = (data) => frame.contentWindow?.postMessage(data, target);
  addEventListener("message", (event) => {
    const isFromPage = event.source === frame.contentWindow && (target === "*" || event.origin === target);
    if (isFromPage && isOurs(event.data)) void hear(event.data);
  });
  frame.addEventListener("load", () => renderData && sendRenderData());
}

void connect("casement-mcp-ui", () => sendRenderData()).then((connected) => {
  launch = connected;
  if (height) notify("ui/notifications/size-changed", { height });
  if (page) showOwnPage(page);
  else if (url) framePage(url);
});

// A product with several saved chats and a panel. Each of `window.waits` does one thing, and gives its time.
import { Chat as SdkChat, useChat } from "@ai-sdk/react";
import { DefaultChatTransport, isToolUIPart } from "ai";
import { createElement, useLayoutEffect } from "react";
import { createRoot } from "react-dom/client";
import { CasementToolPart, useWiredChat } from "../../../../dist/react.js";
import { container, options, ROUTE } from "./common.js";

const { conversation } = JSON.parse(document.querySelector("#setup").text);
const root = createRoot(container);
const panel = document.body.appendChild(document.createElement("aside"));
panel.style = "position:fixed;inset:0 0 0 60%";
/** What each widget's frame last logged. */
const logs = new WeakMap();
const widgets = new Set();
const times = {};
let current;

const transport = new DefaultChatTransport({
  async fetch(...request) {
    times.sent = performance.now();
    const response = await fetch(...request);
    times.replied ??= performance.now();
    return response;
  },
});

function onLog({ data }, widget) {
  logs.set(widget.frame, data);
  widgets.add(widget);
}

function Chat({ id }) {
  const context = { availableDisplayModes: ["inline", "fullscreen"] };
  const chat = { id, messages: conversation, transport };
  const wired = useWiredChat(SdkChat, { ...options, route: ROUTE, widgetTools: true, onLog, context, chat });
  const { messages } = useChat({ chat: wired.chat });
  current = wired;
  useLayoutEffect(() => void scrollTo(0, document.body.scrollHeight), [id]);
  const draw = (part) =>
    isToolUIPart(part) &&
    createElement(CasementToolPart, {
      key: part.toolCallId,
      part,
      chat: wired,
      lazy: true,
      style: { minHeight: 300 },
      height: 300,
    });
  return createElement("div", { key: id, id }, messages.flatMap((message) => message.parts).map(draw));
}

async function until(check) {
  for (const end = performance.now() + 30_000; !check(); await new Promise(requestAnimationFrame))
    if (performance.now() > end) throw new Error(`Gave up waiting for ${check}`);
  return performance.now();
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 1 && top < innerHeight - 1;
}

function hasDrawnView() {
  const parts = [...container.querySelectorAll(`#${current?.chat.id} [data-tool]`)].filter(isInView);
  return parts.length > 0 && parts.every((part) => logs.has(part.querySelector("iframe")));
}

async function open(id) {
  const start = performance.now();
  root.render(createElement(Chat, { id }));
  return (await until(() => current?.chat.id === id && hasDrawnView())) - start;
}

/** Takes a turn, and waits until the model has replied and `check` holds. */
async function afterReply(check) {
  times.replied = undefined;
  void current.chat.sendMessage({ text: "Go on" });
  await until(() => times.replied && check());
}

window.waits = {
  open,
  async panel() {
    const widget = [...widgets].findLast(({ frame }) => frame?.isConnected && isInView(frame));
    const start = performance.now();
    await widget.present(panel);
    const end = await until(() => logs.get(widget.frame) === "in panel");
    await widget.present(null);
    return end - start;
  },
  /** At 3,000 pixels a second, for two seconds. The time runs from where the scrolling stops. */
  async scroll() {
    const [began, from] = [performance.now(), scrollY];
    await until(() => {
      const elapsed = performance.now() - began;
      scrollTo(0, from - elapsed * 3);
      return elapsed > 2000 || scrollY === 0;
    });
    const start = performance.now();
    return (await until(hasDrawnView)) - start;
  },
  async jump() {
    const start = performance.now();
    scrollTo(0, 0);
    return (await until(hasDrawnView)) - start;
  },
  widgetToolName: async () => (await current.hosts.shop.widgetTools())[0].name,
  async widgetTool() {
    await afterReply(() => times.sent > times.replied);
    const time = times.sent - times.replied;
    await until(() => !current.isBusy);
    return time;
  },
  async question() {
    await afterReply(() => container.querySelector("[data-part=question] > * > *"));
    return performance.now() - times.replied;
  },
};

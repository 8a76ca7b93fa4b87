// The README's page, with a proxy and a clock.
import { Chat as SdkChat, useChat } from "@ai-sdk/react";
import { DefaultChatTransport, isToolUIPart } from "ai";
import { createElement } from "react";
import { createRoot } from "react-dom/client";
import { CasementToolPart, useWiredChat } from "../../../../dist/react.js";
import { container, fetchReply, onAsk, options, ROUTE, saved } from "./common.js";

const transport = new DefaultChatTransport({ fetch: fetchReply });

function Chat() {
  const wired = useWiredChat(SdkChat, {
    ...options,
    route: ROUTE,
    chat: { transport, messages: saved?.messages },
  });
  const { messages, sendMessage } = useChat({ chat: wired.chat });
  onAsk(() => sendMessage({ text: "Show it" }));
  const draw = (part, key) =>
    isToolUIPart(part) ? createElement(CasementToolPart, { key, part, chat: wired }) : part.text;
  return messages.flatMap((message) => message.parts).map(draw);
}

createRoot(container).render(createElement(Chat));

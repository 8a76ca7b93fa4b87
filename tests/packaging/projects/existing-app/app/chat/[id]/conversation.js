"use client";

import { useChat } from "@ai-sdk/react";
import { DefaultChatTransport, isToolUIPart } from "ai";
import { useEffect, useState } from "react";

const transport = new DefaultChatTransport({
  prepareSendMessagesRequest: ({ id, messages }) => ({ body: { id, message: messages.at(-1) } }),
});

function sendAutomaticallyWhen({ messages }) {
  const { type, state } = messages.at(-1).parts.at(-1) ?? {};
  return state === "approval-responded" || (type === "tool-getLocale" && state === "output-available");
}

export function Conversation({ id, saved, isOwner }) {
  const [isOverlaid, setIsOverlaid] = useState(false);
  const [isLive, setIsLive] = useState(false);
  useEffect(() => setIsLive(true), []);
  function onToolCall({ toolCall: { toolName: tool, toolCallId } }) {
    if (tool === "getLocale") void chat.addToolOutput({ tool, toolCallId, output: "en-GB" });
  }
  const options = { id, messages: saved, transport, sendAutomaticallyWhen, onToolCall };
  const chat = useChat(options);

  function draw(part, key) {
    if (part.type === "text") return <p key={key}>{part.text}</p>;
    if (!isToolUIPart(part) || part.state !== "approval-requested") return null;
    const save = () => chat.addToolApprovalResponse({ id: part.approval.id, approved: true });
    return (
      <button key={key} className="save" onClick={save}>
        Save the note
      </button>
    );
  }

  const drawn = chat.messages.flatMap(({ parts }) => parts).map(draw);
  return (
    <main data-chat={id} data-status={isLive ? chat.status : "loading"}>
      {drawn}
      <form action={(form) => void chat.sendMessage({ text: form.get("text") })}>
        {isOwner && <input name="text" placeholder="Ask anything" />}
      </form>
      <button className="toggle" onClick={() => setIsOverlaid(true)}>
        Full screen
      </button>
      {isOverlaid && <div className="overlay">{drawn}</div>}
    </main>
  );
}

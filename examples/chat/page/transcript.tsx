import { isToolUIPart } from "ai";
import type { Diagnostic } from "casement";
import { CasementToolPart } from "casement/react";
import { type ToolPart, widgetKeyOf } from "casement/remote";
import { type ReactElement, useState } from "react";
import type { Message } from "../shared.js";
import type { OpenChat } from "./conversation.js";

const BLOCKED = [
  "csp-violation",
  "form-blocked",
  "link-refused",
  "modal-blocked",
  "tool-refused",
  "read-refused",
];

function Call({ part, open }: { part: ToolPart; open: OpenChat }): ReactElement {
  const key = widgetKeyOf(part);
  const [blocked, setBlocked] = useState<Diagnostic>();
  return (
    <div className="tool">
      <CasementToolPart
        part={part}
        chat={open.wired}
        modelContext={open.saved(key)?.context}
        onModelContext={(context) => open.save(key, { context }).catch(() => {})}
        onDiagnostic={(found) => BLOCKED.includes(found.code) && setBlocked(found)}
        bar
      />
      {blocked && (
        <details className="blocked">
          <summary>Something that this widget tried was blocked</summary>
          {blocked.message}
        </details>
      )}
    </div>
  );
}

export function Transcript({ messages, open }: { messages: Message[]; open: OpenChat }): ReactElement[] {
  return messages.map((message) => (
    <article key={message.id} className={message.role}>
      {message.metadata?.fromWidget && <small>Sent by the {message.metadata.fromWidget} widget</small>}
      {message.parts.map((part, at) =>
        isToolUIPart(part) ? (
          <Call key={at} part={part} open={open} />
        ) : (
          part.type === "text" && (
            <p key={at} dir="auto">
              {part.text}
            </p>
          )
        ),
      )}
      {message.metadata?.error && message !== messages.at(-1) && (
        <p className="problem">{message.metadata.error}</p>
      )}
    </article>
  ));
}

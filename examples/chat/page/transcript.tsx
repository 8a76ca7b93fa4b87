import { isToolUIPart } from "ai";
import type { ModelContextUpdate } from "casement";
import { CasementToolPart } from "casement/react";
import type { ReactElement } from "react";
import type { Hosts } from "./hosts.js";
import type { Message, Saved } from "./saved.js";

interface Props {
  messages: Message[];
  isBusy: boolean;
  hosts: Hosts;
  savedContexts: Saved["contexts"];
  onContext(toolCallId: string, update: ModelContextUpdate): void;
}

export function Transcript({ messages, isBusy, hosts, savedContexts, onContext }: Props): ReactElement[] {
  return messages.map((message) => (
    <article key={message.id} className={message.role}>
      {message.metadata?.fromWidget && <small>Sent by the {message.metadata.fromWidget} widget</small>}
      {message.parts.map((part, at) =>
        isToolUIPart(part) ? (
          <CasementToolPart
            key={at}
            className="tool"
            part={part}
            hosts={hosts}
            stopped={!isBusy || message !== messages.at(-1)}
            modelContext={savedContexts[part.toolCallId]}
            onModelContext={(update) => onContext(part.toolCallId, update)}
            bar
          />
        ) : (
          part.type === "text" && (
            <p key={at} dir="auto">
              {part.text}
            </p>
          )
        ),
      )}
    </article>
  ));
}

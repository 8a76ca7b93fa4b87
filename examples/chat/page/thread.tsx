import { useChat } from "@ai-sdk/react";
import { isToolUIPart } from "ai";
import { type ReactElement, useEffect, useState, useSyncExternalStore } from "react";
import type { Session } from "../shared.js";
import { Composer, focusComposer } from "./composer.js";
import type { OpenChat } from "./conversation.js";
import { SidePanel } from "./panel.js";
import { Problem } from "./problem.js";
import { Transcript } from "./transcript.js";

const SUGGESTIONS = [
  "Plan a budget",
  "Open the handbook",
  "Draw a 3D knot",
  "How is this machine doing?",
  "Show customer retention",
  "What time is it?",
];

export function Thread({ open, session }: { open: OpenChat; session: Session }): ReactElement {
  const isScripted = !session.modelName;
  const { wired } = open;
  const { messages, status, error, sendMessage } = useChat({ chat: wired.chat });
  const queued = useSyncExternalStore(wired.subscribe, () => wired.queued);
  const isBusy = useSyncExternalStore(wired.subscribe, () => wired.isBusy);
  const [isElsewhere, setIsElsewhere] = useState(!!open.elsewhere);
  useEffect(() => void open.elsewhere?.then(() => setIsElsewhere(false)), [open]);
  const last = messages.at(-1);
  const isAsking = useSyncExternalStore(
    wired.subscribe,
    () => !!last?.parts.some((part) => isToolUIPart(part) && wired.stateOf(part) === "question"),
  );
  const problem = error?.message ?? last?.metadata?.error ?? (last?.role === "user" && "No reply has come.");
  const send = (text?: string): void => {
    if (text === undefined) void sendMessage();
    else open.send(text);
    focusComposer();
  };

  return (
    <div className="thread">
      <main
        data-status={isBusy && status === "ready" ? "running" : status}
        aria-label="Conversation"
        tabIndex={0}
      >
        <div className="column">
          {messages.length === 0 && (
            <section className="welcome">
              <h2>What would you like to see?</h2>
              <p>
                {isScripted
                  ? "Pick one to try it. The replies in this demo are scripted, and what they open is live."
                  : "Answers can be live widgets from MCP servers."}
              </p>
              <div className="suggestions">
                {SUGGESTIONS.map((text) => (
                  <button key={text} onClick={() => send(text)}>
                    {text}
                  </button>
                ))}
              </div>
            </section>
          )}
          <Transcript messages={messages} open={open} />
          <p className="quiet" role="status">
            {status === "submitted" && "Thinking… "}
            {isElsewhere && !isBusy && "A reply is under way. "}
            {queued > 0 && `${queued} more waiting.`}
          </p>
          {problem && !isBusy && !isElsewhere && (
            <Problem text={`The reply failed. ${problem}`} onRetry={() => send()} />
          )}
        </div>
      </main>
      <SidePanel panel={open.panel} />
      <Composer isBusy={isBusy || isAsking || isElsewhere} tab={open.tab} onSend={send} onStop={open.stop} />
    </div>
  );
}

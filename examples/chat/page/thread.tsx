import { useChat } from "@ai-sdk/react";
import { isToolUIPart } from "ai";
import { type ReactElement, useEffect, useState, useSyncExternalStore } from "react";
import type { Message, Session } from "../shared.js";
import { Composer, focusComposer } from "./composer.js";
import type { OpenChat } from "./conversation.js";
import { SidePanel } from "./panel.js";
import { Problem } from "./problem.js";
import { Transcript } from "./transcript.js";
import { Welcome } from "./welcome.js";

function problemOf(error: Error | undefined, last: Message | undefined): string | undefined {
  const reason = error?.message ?? last?.metadata?.error;
  if (reason !== undefined) return `The reply failed. ${reason}`;
  return last?.role === "user" ? "No reply has come." : undefined;
}

/** As after Stop, where that came before the first word. */
const isEmptyReply = ({ role, parts }: Message): boolean =>
  role === "assistant" && !parts.some((part) => part.type === "text" || isToolUIPart(part));

export function Thread({ open, session }: { open: OpenChat; session: Session }): ReactElement {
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
  const problem = problemOf(error, last);
  const isAtRest = !isBusy && !isElsewhere;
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
          {messages.length === 0 && <Welcome session={session} onPick={send} />}
          <Transcript messages={messages} open={open} />
          <p className="quiet" role="status">
            {status === "submitted" && "Thinking… "}
            {isElsewhere && !isBusy && "A reply is under way. "}
            {isAtRest && !problem && last && isEmptyReply(last) && "The reply ended before its first word. "}
            {queued > 0 && `${queued} more waiting.`}
          </p>
          {problem && isAtRest && <Problem text={problem} onRetry={() => send()} />}
        </div>
      </main>
      <SidePanel panel={open.panel} />
      <Composer isBusy={isBusy || isAsking || isElsewhere} tab={open.tab} onSend={send} onStop={open.stop} />
    </div>
  );
}

import { isToolUIPart } from "ai";
import type { Diagnostic, Widget } from "casement";
import { CasementToolPart, type ToolPartView } from "casement/react";
import { isWidgetCall, type ToolPart, toolOf, widgetKeyOf, widgetMessageOf } from "casement/remote";
import { type ReactElement, type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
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

/** These widgets open in the panel where there is room for it. */
const isCanvas = (part: ToolPart): boolean =>
  ["budget", "pdf"].includes(toolOf(part).server ?? "") &&
  ["get-budget-data", "display_pdf"].includes(toolOf(part).tool);

/** The widget itself shows what its tool did, unless it has started anew since. */
const widgetCall =
  (isEarlier: boolean) =>
  ({ state, title, text }: ToolPartView): ReactNode =>
    text && (
      <details className="used" open={state === "failed"}>
        <summary>
          {state === "failed" ? "This step did not work" : "What the assistant did"}
          {isEarlier && state === "done" && ". The widget has started anew since, and may not show this."}
        </summary>
        {title}: {text}
      </details>
    );

interface Common {
  open: OpenChat;
}

/** `isInFront`: it is the conversation's last canvas. */
function Call({ part, open, isInFront }: Common & { part: ToolPart; isInFront: boolean }): ReactElement {
  const [widget, setWidget] = useState<Widget>();
  const inPanel = useSyncExternalStore(open.panel.subscribe, open.panel.read);
  useEffect(() => {
    if (widget && isInFront && matchMedia("(min-width: 60rem)").matches) void open.panel.show(widget);
  }, [widget, isInFront, open]);
  /** A widget also ends when its call fails or awaits approval, and only its handle tells of that. */
  function onReady(started: Widget): void {
    setWidget(started);
    started.addEventListener("close", () => setWidget((shown) => (shown === started ? undefined : shown)));
  }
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
        onReady={onReady}
        fallback={isWidgetCall(part) ? widgetCall(open.wired.isRestored(part)) : undefined}
        bar
      />
      {widget && widget !== inPanel && (
        <button className="to-panel" onClick={() => open.panel.show(widget).then(() => widget.frame.focus())}>
          Open in the panel
        </button>
      )}
      {blocked && (
        <details className="blocked">
          <summary>Something that this widget tried was blocked</summary>
          {blocked.message}
        </details>
      )}
    </div>
  );
}

export function Transcript({ messages, ...common }: Common & { messages: Message[] }): ReactElement[] {
  const front = messages.flatMap(({ parts }) => parts.filter(isToolUIPart)).findLast(isCanvas);
  return messages.map((message) => {
    const fromWidget = widgetMessageOf(message);
    return (
      <article key={message.id} className={message.role}>
        {fromWidget && <small>Sent by the {fromWidget.name} widget</small>}
        {(fromWidget ?? message).parts.map((part, at) =>
          isToolUIPart(part) ? (
            <Call key={at} part={part} {...common} isInFront={part === front} />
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
    );
  });
}

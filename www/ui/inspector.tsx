import { type ReactElement, useState } from "react";
import type { Conversation } from "../state/conversation.js";
import type { ServerConversation } from "../state/server-conversation.js";
import { ModelPanel } from "./model-panel.js";
import { Segments } from "./parts.js";
import { Timeline } from "./timeline.js";
import { WidgetPanel } from "./widget-panel.js";

export function Inspector({
  conversation,
  server,
}: {
  conversation: Conversation;
  server?: ServerConversation;
}): ReactElement {
  const [chosen, choose] = useState<"widget" | "timeline" | "model">("widget");
  const panel = server ? chosen : "widget";
  const turn = conversation.selected;
  return (
    <aside className="inspector" aria-labelledby="inspector-title">
      <div className="heading">
        <h2 id="inspector-title">Inspector</h2>
        {server && (
          <Segments<typeof chosen>
            name="panel"
            label="Inspect"
            value={panel}
            options={[
              ["widget", "Widget"],
              ["timeline", "Timeline"],
              ["model", "Model"],
            ]}
            onChange={choose}
          />
        )}
      </div>
      <div className="panel" role="group" aria-label="Details" tabIndex={0}>
        {panel === "model" && server ? (
          <ModelPanel server={server} />
        ) : !turn ? (
          <p className="empty">Once a widget is open, its policy, diagnostics and messages appear here.</p>
        ) : panel === "timeline" ? (
          <Timeline turn={turn} />
        ) : (
          <WidgetPanel turn={turn} server={server} />
        )}
      </div>
    </aside>
  );
}

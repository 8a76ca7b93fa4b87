import type { ReactElement } from "react";
import type { Source } from "../../src/js/cli/dev-config.js";
import type { Playground } from "../state/playground.js";
import { hasWidget, type ServerConversation } from "../state/server-conversation.js";
import { reveal } from "./parts.js";

function SourcePicker({ playground }: { playground: Playground }): ReactElement {
  const { sources } = playground.config;
  const groups = [...new Set(sources.map(({ group }) => group))];
  return (
    <select
      name="source"
      aria-label="Server"
      value={playground.conversation.source.id}
      onChange={({ target }) => playground.choose(sources.find(({ id }) => id === target.value) as Source)}
    >
      {groups.map((group) => (
        <optgroup key={group} label={group}>
          {sources
            .filter((source) => source.group === group)
            .map(({ id, title }) => (
              <option key={id} value={id}>
                {title}
              </option>
            ))}
        </optgroup>
      ))}
    </select>
  );
}

function Tools({ server }: { server: ServerConversation }): ReactElement {
  return (
    <section>
      <div className="heading">
        <h2>Tools</h2>
        {server.isListStale && (
          <button className="link" name="refresh" onClick={() => server.refresh()}>
            List changed: refresh
          </button>
        )}
      </div>
      <ul className="tools">
        {server.modelTools.map((tool) => (
          <li key={tool.name}>
            <button
              aria-pressed={tool.name === server.tool?.name}
              onClick={() => (server.pick(tool), reveal(".composer-bar", "nearest"))}
            >
              <code>{tool.name}</code>
              {hasWidget(tool) && <span className="tag accent">widget</span>}
            </button>
          </li>
        ))}
        {server.hiddenTools.map(({ name }) => (
          <li key={name} className="hidden-tool">
            <code>{name}</code>
            <span className="tag">hidden</span>
          </li>
        ))}
      </ul>
      {server.host && server.modelTools.length === 0 && <p className="quiet">None for the model.</p>}
    </section>
  );
}

function WidgetTools({ server }: { server: ServerConversation }): ReactElement | undefined {
  if (server.widgetTools.length === 0) return;
  return (
    <section>
      <div className="heading">
        <h2>Tools of open widgets</h2>
      </div>
      <ul className="tools">
        {server.widgetTools.map((tool) => (
          <li key={tool.name}>
            <button
              data-widget-tool={tool.widget.name}
              title={`Of ${tool.widget.title}`}
              aria-pressed={tool.name === server.tool?.name}
              onClick={() => (server.pick(tool), reveal(".composer-bar", "nearest"))}
            >
              <code>{tool.widget.name}</code>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Sources({
  playground,
  server,
}: {
  playground: Playground;
  server?: ServerConversation;
}): ReactElement {
  const { source } = playground.conversation;
  return (
    <>
      <section>
        <div className="heading">
          <h2>{server ? "Server" : "Scripted stream"}</h2>
          {server && (
            <button className="link" name="reconnect" onClick={() => server.reconnect()}>
              Reconnect
            </button>
          )}
        </div>
        {playground.config.sources.length > 1 ? (
          <SourcePicker playground={playground} />
        ) : (
          <p className="server-name">{server?.connection.client?.getServerVersion()?.name ?? source.title}</p>
        )}
        <small>{source.about}</small>
        {server && (
          <p className="status" role="status" data-status={server.status}>
            {
              {
                failed: server.failure ? "Not ready" : "Not connected",
                connected: "Connected",
                connecting: "Connecting…",
              }[server.status]
            }
          </p>
        )}
        {server && (
          <small className="news" role="status">
            {server.news}
          </small>
        )}
      </section>
      {server && <Tools server={server} />}
      {server && <WidgetTools server={server} />}
    </>
  );
}

import { type ReactElement, type ReactNode, useMemo } from "react";
import type { Tool } from "../../src/js/page/core/index.js";
import type { ServerConversation } from "../state/server-conversation.js";
import { Code, plural, Section } from "./parts.js";

function Names({ names, none }: { names: string[]; none: string }): ReactElement {
  if (names.length === 0) return <p className="quiet">{none}</p>;
  return (
    <ul className="names">
      {names.map((name) => (
        <li key={name}>{name}</li>
      ))}
    </ul>
  );
}

function Json({ value }: { value: unknown }): ReactElement {
  return <Code text={useMemo(() => JSON.stringify(value, null, 1), [value])} />;
}

function Compare({
  title,
  seen,
  hidden,
}: {
  title: string;
  seen: ReactNode;
  hidden: ReactNode;
}): ReactElement {
  return (
    <Section title={title}>
      <div className="compare">
        <div className="seen">
          <h4>The model sees</h4>
          {seen}
        </div>
        <div className="unseen">
          <h4>Stays hidden</h4>
          {hidden}
        </div>
      </div>
    </Section>
  );
}

const namesOf = (tools: Tool[]): string[] => tools.map(({ name }) => name);

export function ModelPanel({ server }: { server: ServerConversation }): ReactElement {
  const turn = server.selected;
  const context = server.host?.modelContext() ?? [];
  // Names only: a `_meta` value may be a capability, and this page ends up in screenshots.
  const withheld = [
    ...Object.keys(turn?.outcome?.result._meta ?? {}).map((key) => `_meta: ${key}`),
    ...[...(turn?.calls ?? [])].map(([tool, count]) => `${plural(count, "widget call")}: ${tool}`),
  ];
  const stateful = server.turns.filter(({ viewState }) => viewState);
  return (
    <>
      <Compare
        title="Tools"
        seen={<Names names={namesOf(server.modelTools)} none="No tools." />}
        hidden={<Names names={namesOf(server.hiddenTools)} none="No app-only tools." />}
      />
      <Compare
        title="Context from widgets"
        seen={context.length > 0 ? <Json value={context} /> : <p className="quiet">No updates.</p>}
        hidden={
          <Names
            names={stateful.map(({ tool, key }) => `view state: ${tool} (${key})`)}
            none="No view state."
          />
        }
      />
      {turn?.outcome && (
        <Compare
          title={`Result of ${turn.tool}`}
          seen={<Json value={turn.outcome.modelResult} />}
          hidden={<Names names={withheld} none="No _meta, no widget calls." />}
        />
      )}
    </>
  );
}

import { type ReactElement, type ReactNode, useMemo } from "react";
import type { Tool } from "../../src/js/page/core/index.js";
import type { ServerConversation } from "../state/server-conversation.js";
import { isObject } from "../state/json.js";
import { KEPT, type Outcome } from "../state/turn.js";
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

/** The paths of what is in `whole` and not in `seen`. Of `_meta` it names each key. */
function missing(whole: unknown, seen: unknown, path: string): string[] {
  if (!isObject(whole)) return [];
  return Object.entries(whole).flatMap(([key, value]) => {
    const kept = Object(seen)[key];
    // Only the protocol's own objects lose members. Data passes as it is.
    if (kept !== undefined)
      return ["resource", "annotations"].includes(key) ? missing(value, kept, `${path}${key}.`) : [];
    return key === "_meta" ? Object.keys(value ?? {}).map((name) => `${path}_meta: ${name}`) : [path + key];
  });
}

/** What tells a block from its neighbours, and passes to the model unchanged. */
function identity(block: unknown): string {
  const { type, text, data, uri, resource, annotations } = Object(block);
  return JSON.stringify([type, text, data, uri, resource?.uri, annotations?.audience]);
}

/** Found by comparing the two results, so that it cannot disagree with the core. */
function withheldFrom({ result, modelResult }: Outcome): string[] {
  const seen = [...(modelResult.content ?? [])];
  const ofBlocks = (result.content ?? []).flatMap((block, index) => {
    if (identity(block) === identity(seen[0])) return missing(block, seen.shift(), `content[${index}].`);
    return [`content[${index}]: ${Object(block.resource).uri ?? block.type}`];
  });
  return [...missing(result, modelResult, ""), ...ofBlocks];
}

export function ModelPanel({ server }: { server: ServerConversation }): ReactElement {
  const turn = server.selected;
  const context = server.host?.modelContext() ?? [];
  // Names only: a `_meta` value may be a capability, and this page ends up in screenshots.
  const withheld = [
    ...(turn?.outcome ? withheldFrom(turn.outcome) : []),
    ...[...(turn?.calls ?? [])].map(([tool, count]) => `${plural(count, "widget call")}: ${tool}`),
  ];
  const stateful = server.turns.filter(({ viewState }) => viewState);
  return (
    <>
      <Compare
        title="Tools"
        seen={<Names names={namesOf([...server.modelTools, ...server.widgetTools])} none="No tools." />}
        hidden={<Names names={namesOf(server.hiddenTools)} none="No app-only tools." />}
      />
      <Compare
        title="Context from widgets"
        seen={context.length > 0 ? <Json value={context} /> : <p className="quiet">No updates.</p>}
        hidden={
          <Names
            names={stateful.map(({ tool, id }) => `view state: ${tool} (${id})`)}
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
      {turn && turn.messages.length > 0 && (
        <Compare
          title={`${turn.messages.length < KEPT ? "Messages" : `The last ${KEPT} messages`} from this widget`}
          seen={turn.messages.map((content, index) => (
            <Json key={index} value={content} />
          ))}
          hidden={<p className="quiet">Any _meta in them.</p>}
        />
      )}
    </>
  );
}

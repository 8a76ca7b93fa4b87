import { type ReactElement, useState } from "react";
import type { Diagnostic, Policy, Requested, Widget } from "../../src/js/page/core/index.js";
import { grantsFor } from "../state/grants.js";
import type { ServerConversation } from "../state/server-conversation.js";
import type { Turn } from "../state/turn.js";
import { Code, Problem, Section } from "./parts.js";

function Pairs({ name, rows }: { name: string; rows: [string, string][] }): ReactElement {
  return (
    <dl className="pairs" data-list={name}>
      {rows.map(([term, value], index) => (
        <div key={index}>
          <dt>{term}</dt>
          <dd className={value === "'none'" ? "quiet" : undefined}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Asked({ requested }: { requested: Requested }): ReactElement {
  const asked = (Object.entries(requested) as [string, string[]][]).filter(([, list]) => list.length > 0);
  if (asked.length === 0) return <p className="quiet">No domains and no permissions.</p>;
  return <Pairs name="asked" rows={asked.map(([key, list]) => [key, list.join(" ")])} />;
}

function Got({ widget: { csp, frame } }: { widget: Widget }): ReactElement {
  if (csp === undefined) return <p className="quiet">A trusted page sets its own CSP.</p>;
  const rows = csp.split("; ").map((directive): [string, string] => {
    const [name = "", ...sources] = directive.split(" ");
    return [name, sources.join(" ")];
  });
  return <Pairs name="got" rows={frame.allow ? [...rows, ["permissions", frame.allow]] : rows} />;
}

/** On the sandbox path the outermost frame is not the widget's, so its attributes say little. */
function placeOf({ path, frame }: Widget): [string, string][] {
  const originOf = ({ src }: HTMLIFrameElement): string => new URL(src).origin;
  if (path !== "sandbox") {
    return [
      ["origin", path === "page" ? originOf(frame) : "opaque"],
      ["sandbox", frame.sandbox.value],
    ];
  }
  if (frame.src) return [["origin", `opaque, behind ${originOf(frame)}`]];
  const site = frame.contentDocument?.querySelector("iframe");
  return site ? [["origin", originOf(site)]] : [];
}

function Finding({
  diagnostic,
  server,
}: {
  diagnostic: Diagnostic;
  server?: ServerConversation;
}): ReactElement {
  return (
    <Problem {...diagnostic}>
      {server &&
        grantsFor(diagnostic).map(({ label, policy }) => (
          <button key={label} name="grant" onClick={() => server.grant(policy)}>
            {label}
          </button>
        ))}
    </Problem>
  );
}

function PolicyInForce({ policy }: { policy: Policy }): ReactElement {
  const text = JSON.stringify(policy, null, 2);
  const [copy, setCopy] = useState({ text: "", outcome: "" });
  const copyIt = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setCopy({ text, outcome: "Copied" }),
      () => setCopy({ text, outcome: "The browser refused. Select the text instead." }),
    );
  return (
    <div className="policy">
      <Code text={text} />
      <button name="copy-policy" onClick={copyIt}>
        Copy policy
      </button>{" "}
      <span role="status" className="quiet">
        {copy.text === text && copy.outcome}
      </span>
    </div>
  );
}

const inDialect = (dialect: string): Diagnostic => ({
  code: "dialect-only",
  message: `This widget is shown through the ${dialect} dialect. A host without that dialect will not show it.`,
  hint: "If it is meant as an MCP App, set _meta.ui.resourceUri and type the resource text/html;profile=mcp-app.",
});

export function WidgetPanel({ turn, server }: { turn: Turn; server?: ServerConversation }): ReactElement {
  const { widget } = turn;
  const dialect = widget && server?.dialects.get(widget.resourceUri);
  const diagnostics = [
    turn.failure,
    turn.widgetFailure,
    dialect && inDialect(dialect),
    ...turn.diagnostics,
  ].flatMap((found) => found || []);
  return (
    <>
      {widget && (
        <Section title="Frame">
          <Pairs
            name="frame"
            rows={[["resource", widget.resourceUri], ["render path", widget.path], ...placeOf(widget)]}
          />
        </Section>
      )}
      <Section title="Violations and diagnostics">
        {diagnostics.length === 0 && <p>None reported.</p>}
        {diagnostics.map((diagnostic, index) => (
          <Finding key={index} diagnostic={diagnostic} server={server} />
        ))}
        {widget && (
          <small>
            An error that the widget catches cannot be seen from here. The SDK catches those of handlers such
            as <code>ontoolresult</code>. To see them, set{" "}
            <code>app.onerror = (error) =&gt; reportError(error)</code>.
          </small>
        )}
      </Section>
      {widget && (
        <>
          <Section title="What it asked for">
            <Asked requested={widget.requested} />
          </Section>
          <Section title="The CSP it got">
            <Got widget={widget} />
          </Section>
          {server && (
            <Section title="The policy, for createHost">
              <PolicyInForce policy={server.policy} />
            </Section>
          )}
        </>
      )}
    </>
  );
}

import type { ReactElement } from "react";
import type { Diagnostic, Requested, Widget } from "../../src/js/page/core/index.js";
import type { Turn } from "../state/turn.js";
import { Problem, Section } from "./parts.js";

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

export function WidgetPanel({ turn, general }: { turn: Turn; general: Diagnostic[] }): ReactElement {
  const { widget } = turn;
  const diagnostics = [...general, ...turn.diagnostics];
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
        {diagnostics.length === 0 && <p className="all-clear">Nothing blocked or refused.</p>}
        {diagnostics.map((diagnostic, index) => (
          <Problem key={index} {...diagnostic} />
        ))}
      </Section>
      {widget && (
        <>
          <Section title="What it asked for">
            <Asked requested={widget.requested} />
          </Section>
          <Section title="The CSP it got">
            <Got widget={widget} />
          </Section>
        </>
      )}
    </>
  );
}

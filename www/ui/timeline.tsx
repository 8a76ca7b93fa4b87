import type { ReactElement } from "react";
import type { Traffic } from "../../src/js/page/core/index.js";
import type { Turn } from "../state/turn.js";
import { Section } from "./parts.js";

function summary({ kind, method, code }: Traffic): string {
  if (kind === "error") return `error ${code}`;
  return kind === "result" ? "result" : (method ?? "").replace("ui/notifications/", "");
}

export function Timeline({ turn }: { turn: Turn }): ReactElement {
  if (turn.timeline.length === 0) {
    const why = turn.isForWidget
      ? "None are kept for this call. The widget's own call has those since it last started."
      : "No widget of this call has sent or received any.";
    return (
      <Section title={`Messages of ${turn.tool}`}>
        <p className="quiet">{why}</p>
      </Section>
    );
  }
  return (
    <Section title={`Messages of ${turn.tool}`}>
      <p className="quiet">Arguments, results and _meta are left out.</p>
      <table className="timeline">
        <thead>
          <tr>
            <th scope="col">Seconds</th>
            <th scope="col">From</th>
            <th scope="col">Message</th>
            <th scope="col">Id</th>
          </tr>
        </thead>
        <tbody>
          {turn.timeline.map((entry) => (
            <tr key={entry.number} className={entry.kind}>
              <td>{(entry.at / 1000).toFixed(2)}</td>
              <td>
                {entry.direction === "in" ? (
                  <span className="tag accent">widget</span>
                ) : (
                  <span className="tag">host</span>
                )}
              </td>
              <td title={entry.method}>
                {summary(entry)} {entry.tool && <strong>{entry.tool}</strong>}
              </td>
              <td>{entry.id}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}

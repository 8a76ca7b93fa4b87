import type { ReactElement } from "react";
import type { Session } from "../shared.js";

/** By the server that each needs. */
const SUGGESTIONS: Record<string, string> = {
  budget: "Plan a budget",
  pdf: "Open the handbook",
  scenes: "Draw a 3D knot",
  monitor: "How is this machine doing?",
  cohorts: "Show customer retention",
  clock: "What time is it?",
};

function introOf({ modelName, servers }: Session, hasSuggestions: boolean): string {
  if (servers.length === 0) return "To begin, add an MCP server under Servers.";
  if (modelName) return "Answers can be live widgets from MCP servers.";
  const invitation = hasSuggestions ? "Pick one to try it." : "Type the name of a tool to try it.";
  return `${invitation} The replies in this demo are scripted, and what they open is live.`;
}

export function Welcome({ session, onPick }: { session: Session; onPick(text: string): void }): ReactElement {
  const suggestions = session.servers.flatMap(({ id }) => SUGGESTIONS[id] ?? []);
  return (
    <section className="welcome">
      <h2>What would you like to see?</h2>
      <p>{introOf(session, suggestions.length > 0)}</p>
      <div className="suggestions">
        {suggestions.map((text) => (
          <button key={text} onClick={() => onPick(text)}>
            {text}
          </button>
        ))}
      </div>
    </section>
  );
}

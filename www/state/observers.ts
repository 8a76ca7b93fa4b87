// The options through which a host tells the playground what its widgets do.
import type { Dialect, HostOptions, Widget } from "../../src/js/page/core/index.js";
import { mcpUi, openai } from "../../src/js/page/dialects/index.js";
import { append, type Turn } from "./turn.js";

/** Both dialects. `used` gets the name of the one that each resource needed, by its URI. */
export function observedDialects(used: Map<string, string>): Dialect[] {
  return Object.entries({ openai, mcpUi }).map(([name, dialect]) => ({
    ...dialect,
    content(item) {
      const translated = dialect.content?.(item) ?? item;
      if (translated.mimeType !== item.mimeType) used.set(item.uri, name);
      return translated;
    },
  }));
}

export function observers(turns: () => Turn[], changed: () => void): Partial<HostOptions> {
  const turnOf = (widget: Widget): Turn | undefined => turns().find(({ key }) => key === widget.key);
  const observe =
    <Value>(note: (turn: Turn, value: Value, widget: Widget) => void) =>
    (value: Value, widget: Widget): void => {
      const turn = turnOf(widget);
      if (turn) note(turn, value, widget);
      changed();
    };
  return {
    viewState: {
      load: (widget) => turnOf(widget)?.viewState,
      save: observe((turn, state) => (turn.viewState = state)),
    },
    onMessage: observe((turn, { content }) => append(turn.messages, content)),
    onLog: observe((turn, { level, data }) => {
      append(turn.logs, `${level}: ${typeof data === "string" ? data : JSON.stringify(data)}`);
    }),
    onUpdateModelContext: observe((turn, update) => (turn.modelContext = update)),
    onTraffic: observe((turn, traffic, widget) => {
      // The call gives its widget only when it ends, and a slow one is worth inspecting sooner.
      if (turn.running) turn.widget = widget;
      turn.record(traffic);
      for (const call of turns()) if (call.running && call.calledKey === widget.key) call.record(traffic);
    }),
    onDiagnostic(diagnostic, widget) {
      // With no widget there is no key. A widget that cannot be shown is explained by its own mount.
      const isAboutTool = (turn: Turn): boolean =>
        diagnostic.tool === turn.tool && turn.diagnostics.length === 0;
      const turn = widget ? turnOf(widget) : turns().findLast(isAboutTool);
      if (turn) append(turn.diagnostics, diagnostic);
      changed();
    },
  };
}

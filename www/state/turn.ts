import type {
  CallOutcome,
  ContentBlock,
  Diagnostic,
  Host,
  JsonObject,
  ModelContextUpdate,
  Progress,
  Traffic,
  Widget,
} from "../../src/js/page/core/index.js";

/** A widget can send without end, so each list keeps only its newest entries. */
export const KEPT = 200;
let nextId = 1;

export type Outcome = Pick<CallOutcome, "result" | "modelResult">;

export function append<Entry>(list: Entry[], entry: Entry): void {
  if (list.push(entry) > KEPT) list.shift();
}

/** One tool call or scripted stream in the conversation. */
export class Turn {
  readonly id = `turn-${nextId++}`;
  /** Holds the frame. React is given the finished element, so no render can reload it. */
  readonly container = document.createElement("div");
  readonly abort = new AbortController();
  running = false;
  /** It calls a tool of an open widget, and has no widget of its own. */
  isForWidget = false;
  /** The key of that widget. */
  calledKey?: unknown;
  progress?: Progress;
  outcome?: Outcome;
  /** Why the call has no outcome. */
  failure?: Diagnostic;
  /** The same, where that was the user's doing and is no fault. */
  stopped?: string;
  /** What the widget said as the user. */
  messages: ContentBlock[][] = [];
  logs: string[] = [];
  /** The widget's own tool calls, counted by tool. */
  calls = new Map<string, number>();
  viewState: JsonObject | null = null;
  modelContext?: ModelContextUpdate;

  // The rest is about one showing of the widget, under one policy and render path.
  /** Names the showing, so that late news of an earlier one can be told apart. */
  key = this.id;
  shownBy?: Host;
  widget?: Widget;
  widgetFailure?: Diagnostic;
  diagnostics: Diagnostic[] = [];
  timeline: (Traffic & { number: number; at: number })[] = [];
  #shownAt = performance.now();

  constructor(
    readonly tool: string,
    readonly input: JsonObject,
  ) {}

  /** Starts a showing, and returns its place in the page. */
  begin(host: Host): HTMLElement {
    this.forget();
    this.shownBy = host;
    this.#shownAt = performance.now();
    return this.container.appendChild(document.createElement("div"));
  }

  forget(): void {
    this.key = `${this.id}-${nextId++}`;
    this.shownBy = this.widget = this.widgetFailure = undefined;
    [this.diagnostics, this.timeline] = [[], []];
    this.container.replaceChildren();
  }

  /** Ends the call, if it is still running. */
  stop(why: { stopped: string } | { failure: Diagnostic }): void {
    if (!this.running) return;
    Object.assign(this, why, { running: false });
    this.abort.abort();
  }

  record(traffic: Traffic): void {
    const number = (this.timeline.at(-1)?.number ?? 0) + 1;
    append(this.timeline, { ...traffic, number, at: performance.now() - this.#shownAt });
    const { tool, direction } = traffic;
    if (tool && direction === "in" && (this.calls.has(tool) || this.calls.size < KEPT)) {
      this.calls.set(tool, (this.calls.get(tool) ?? 0) + 1);
    }
  }
}

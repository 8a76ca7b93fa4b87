import type {
  CallOutcome,
  ContentBlock,
  Diagnostic,
  JsonObject,
  Progress,
  Traffic,
  Widget,
} from "../../src/js/page/core/index.js";

/** A widget can send without end, so each list keeps only its newest entries. */
const KEPT = 200;
let nextId = 1;

export interface Note {
  kind: "message" | "log";
  text: string;
}

/** An error of any kind, in a diagnostic's shape. */
export function toDiagnostic(error: unknown): Diagnostic {
  const { code, message, hint, cause } = error as Partial<Diagnostic> & { cause?: unknown };
  const detail = cause instanceof Error && !message?.includes(cause.message) ? ` ${cause.message}` : "";
  return {
    code: typeof code === "string" ? code : "",
    message: `${message ?? error}${detail}`,
    // That hint only points at the cause, which is now in the message.
    hint: code === "client-failed" && detail ? "" : (hint ?? ""),
  };
}

export function blocksToText(blocks: ContentBlock[] = []): string {
  return blocks.map((block) => (block.type === "text" ? block.text : `[${block.type}]`)).join("\n");
}

export function append<Entry>(list: Entry[], entry: Entry): void {
  if (list.push(entry) > KEPT) list.shift();
}

/** One tool call or scripted stream in the conversation. */
export class Turn {
  readonly key = `turn-${nextId++}`;
  /** Holds the frame. React is given the finished element, so no render can reload it. */
  readonly container = document.createElement("div");
  readonly abort = new AbortController();
  running = true;
  progress?: Progress;
  outcome?: Omit<CallOutcome, "widget">;
  failure?: Diagnostic;
  widget?: Widget;
  notes: Note[] = [];
  diagnostics: Diagnostic[] = [];
  timeline: (Traffic & { number: number; at: number })[] = [];
  /** The widget's own tool calls, counted by tool. */
  calls = new Map<string, number>();
  viewState: JsonObject | null = null;
  #shownAt = performance.now();

  constructor(
    readonly tool: string,
    readonly input: JsonObject,
  ) {}

  record(traffic: Traffic): void {
    const number = (this.timeline.at(-1)?.number ?? 0) + 1;
    append(this.timeline, { ...traffic, number, at: performance.now() - this.#shownAt });
    const { tool, direction } = traffic;
    if (tool && direction === "in" && (this.calls.has(tool) || this.calls.size < KEPT)) {
      this.calls.set(tool, (this.calls.get(tool) ?? 0) + 1);
    }
  }

  /** Forgets what was observed under other settings. */
  restart(): void {
    Object.assign(this, { widget: undefined, failure: undefined, diagnostics: [], timeline: [] });
    this.#shownAt = performance.now();
  }
}

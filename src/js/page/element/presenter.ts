// What the element and the React component share: from a description of a call to a live widget.
import { sortedJson } from "../../shared/sorted-json.js";
import type { FrameOptions, Host } from "../../shared/types/host.js";
import type { JsonObject, ResourceContent, ToolResult } from "../../shared/types/mcp.js";
import type { Diagnostic, ModelContextUpdate, Widget, WidgetState } from "../../shared/types/widget.js";
import { whenHealed } from "./healing.js";

/** A tool call as far as it has got. Showing it calls no tool. */
export interface ShownCall {
  /** The tool's name. */
  tool?: string;
  /** The widget's `ui://` URI, where a stream names no tool. */
  resourceUri?: string;
  /** The widget itself, in place of the one that the tool names. */
  resource?: ResourceContent;
  /** The arguments so far, while the model is still writing them. */
  partialArguments?: JsonObject;
  arguments?: JsonObject;
  result?: ToolResult;
  /** Why the call will have no result. */
  cancelled?: string;
  /** The call may yet be denied, so the widget is held as with the mount option. */
  held?: boolean;
  /** The call is from a saved conversation. It is read when the call reaches the widget. */
  restored?: boolean;
  /** The call is another user's, so the widget only draws. */
  readOnly?: boolean;
  /** What the widget last told the model, in a restored conversation. It is read when the widget mounts. */
  modelContext?: ModelContextUpdate;
}

export interface WidgetView {
  /** "text" means that the tool has no widget. "joined" is a call that went to the widget of an earlier one. */
  state: WidgetState | "idle" | "text" | "error" | "joined";
  /** It has come back to this state: "loading" then shows no text, and "ready" follows no handshake. */
  isLater?: boolean;
  widget?: Widget;
  /** Of a joined call: scrolls to its widget, and gives that the focus. */
  reveal?(): void;
  /** Why it failed or has stalled. */
  error?: Error & Diagnostic;
}

/** One object, since React shows its call again after each render, and would render again for each new view. */
const IDLE: WidgetView = { state: "idle" };

export const FORWARDED_EVENTS = [
  "diagnostic",
  "resize",
  "displaymode",
  "message",
  "modelcontext",
  "log",
  "toolschange",
  "grantchange",
] as const;

export interface Audience {
  onView(view: WidgetView): void;
  onEvent(type: (typeof FORWARDED_EVENTS)[number], detail: unknown): void;
}

export function textOf(result: ToolResult | undefined): string {
  const blocks = Array.isArray(result?.content) ? result.content : [];
  return blocks.flatMap((block) => (block?.type === "text" ? [block.text] : [])).join("\n");
}

/** Whether the result may hold a widget of its own. The host decides whether to show it. */
export const embedsWidget = (result: ToolResult | undefined): boolean =>
  Array.isArray(result?.content) &&
  result.content.some((block) => /^ui:/i.test((block?.resource as ResourceContent | undefined)?.uri ?? ""));

export const showsLoading = ({ state, isLater }: WidgetView): boolean => state === "loading" && !isLater;

export const showsText = ({ state }: WidgetView): boolean =>
  ["text", "stalled", "error", "closed"].includes(state);

/** By content, since a template makes new objects each time it renders, and a database reorders members. */
function isSame(a: unknown, b: unknown): boolean {
  try {
    return a === b || sortedJson(a) === sortedJson(b);
  } catch {
    // Not JSON. The host names the fault when it is given the value.
    return false;
  }
}

const isSameWidget = (before: ShownCall, after: ShownCall): boolean =>
  before.tool === after.tool &&
  !before.readOnly === !after.readOnly &&
  before.resourceUri === after.resourceUri &&
  isSame(before.resource, after.resource);

/** A call gets its arguments once and its result once, so a change to either is another call. */
const continues = (before: ShownCall, after: ShownCall): boolean =>
  (["arguments", "result", "cancelled"] as const).every(
    (key) => before[key] == null || isSame(before[key], after[key]),
  );

export const isSameCall = (before: ShownCall, after: ShownCall): boolean =>
  isSameWidget(before, after) && continues(before, after);

function sendNews(widget: Widget, sent: ShownCall, call: ShownCall): void {
  if (sent.held && !call.held) widget.release();
  if (call.arguments) {
    if (!sent.arguments) widget.sendInput(call.arguments);
  } else if (call.partialArguments && !isSame(sent.partialArguments, call.partialArguments)) {
    widget.sendPartialInput(call.partialArguments);
  }
  if (sent.result || sent.cancelled != null) return;
  if (call.result) widget.sendResult(call.result);
  else if (call.cancelled != null) widget.cancel(call.cancelled);
}

export class Presenter {
  #container: Element;
  #audience: Audience;
  #host?: Host;
  #call: ShownCall = {};
  #frame: FrameOptions = {};
  #widget?: Widget;
  #run?: AbortController;
  #hasNoWidget = false;
  #hasClosed = false;

  constructor(container: Element, audience: Audience) {
    this.#container = container;
    this.#audience = audience;
  }

  /**
   * Brings the widget up to date. Only another host or another call gets a new frame. With
   * `sharing`, another call goes to the same frame, and "next" says that this is one.
   */
  show(host: Host | undefined, call: ShownCall, frame: FrameOptions, sharing?: "reuse" | "next"): void {
    const before = this.#call;
    this.#call = call;
    this.#frame = frame;
    // A tool with no widget of its own may bring one in its result.
    const bringsWidget = this.#hasNoWidget && !before.result && embedsWidget(call.result);
    if (this.#run && host === this.#host && isSameWidget(before, call) && !bringsWidget) {
      const isHeldAnew = call.held && !before.held;
      if (sharing !== "next" && continues(before, call) && !isHeldAnew) return this.#send(before);
      // A widget that has seen a call which was never cleared must not be released by another.
      const takesNext = sharing && !before.held && !call.held && this.#widget && !this.#hasClosed;
      if (takesNext && !embedsWidget(call.result)) return this.#send();
    }
    void this.stop();
    this.#host = host;
    if (host && (call.tool || call.resourceUri || call.resource)) void this.#start(host, frame);
    else this.#audience.onView(IDLE);
  }

  /** Mounts the same call anew, unless only its frame is at fault. */
  retry(): void {
    const code = this.#widget?.error?.code;
    if (code === "widget-unresponsive" || code === "sandbox-silent") return this.#widget?.retry();
    void this.stop();
    this.show(this.#host, this.#call, this.#frame);
  }

  /** Closes the widget. Nothing more is reported about it. */
  async stop(): Promise<void> {
    const [run, widget] = [this.#run, this.#widget];
    this.#run = this.#widget = undefined;
    const closed = widget?.close();
    run?.abort();
    await closed;
  }

  /** A try after `failure` keeps that on show until it has an outcome of its own. */
  async #start(host: Host, frame: FrameOptions, tries = 0, failure?: Diagnostic): Promise<void> {
    const { signal } = (this.#run = new AbortController());
    const report = (view: WidgetView): unknown => signal.aborted || this.#audience.onView(view);
    const launch = this.#call;
    this.#hasNoWidget = this.#hasClosed = false;
    if (!failure) report({ state: "loading" });
    try {
      const { tool, resourceUri, resource, result, modelContext, held, restored, readOnly } = launch;
      const options = {
        ...frame,
        tool,
        resourceUri,
        resource,
        arguments: launch.arguments,
        result,
        modelContext,
        held,
        restored,
        readOnly,
        signal,
      };
      const widget = await host.mount(this.#container, options);
      if (signal.aborted) return await widget.close();
      this.#widget = widget;
      this.#listen(widget, signal, report);
      this.#send({ arguments: launch.arguments, result, held });
    } catch (thrown) {
      const error = thrown as Error & Diagnostic;
      if (signal.aborted) return;
      this.#hasNoWidget = error.code === "no-widget" || error.code === "tool-unknown";
      if (this.#hasNoWidget && !launch.result && embedsWidget(this.#call.result)) return this.retry();
      whenHealed(error, tries, signal, () => {
        void this.stop();
        void this.#start(host, this.#frame, tries + 1, error);
      });
      if (error.code !== failure?.code)
        report(error.code === "no-widget" ? { state: "text" } : { state: "error", error });
    }
  }

  /** With nothing sent it is another call. A value that the host refuses fails this widget, and not the page's render. */
  #send(sent?: ShownCall): void {
    const widget = this.#widget;
    try {
      if (!sent) widget?.nextCall({ restored: this.#call.restored });
      if (widget) sendNews(widget, sent ?? {}, this.#call);
    } catch (error) {
      this.#widget = undefined;
      this.#run?.abort();
      void widget?.close();
      this.#audience.onView({ state: "error", error: error as Error & Diagnostic });
    }
  }

  #listen(widget: Widget, signal: AbortSignal, report: (view: WidgetView) => unknown): void {
    report({ state: "loading", widget });
    for (const diagnostic of widget.diagnostics) this.#audience.onEvent("diagnostic", diagnostic);
    for (const type of FORWARDED_EVENTS) {
      widget.addEventListener(type, ({ detail }) => this.#audience.onEvent(type, detail), { signal });
    }
    let isSilent = false;
    const onState = (): void => {
      const { state, error } = widget;
      // The events "ready" and "close" follow, and tell those two.
      const isTold = state === "closed" || (state === "ready" && !isSilent);
      isSilent = error?.code === "widget-unresponsive";
      if (!isTold) report({ state, widget, error: error ?? undefined, isLater: true });
    };
    widget.addEventListener("statechange", onState, { signal });
    widget.addEventListener("ready", () => report({ state: "ready", widget }), { signal });
    const onClose = ({ detail: { error } }: CustomEvent<Pick<WidgetView, "error">>): void => {
      this.#hasClosed = true;
      report(error ? { state: "error", error } : { state: "closed" });
    };
    widget.addEventListener("close", onClose, { signal });
  }
}

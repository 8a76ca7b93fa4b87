import { CasementError, createHost } from "../core/index.js";
import { misuse, tell } from "../embedder.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";
import type { Diagnostic, Widget } from "../../shared/types/widget.js";
import { StringMemberReader } from "./arguments.js";
import { bootstrap } from "./bootstrap.js";
import { askedFor, readCsp, sourcesFor, uselessSources, writeCsp } from "./csp.js";
import { hostHandlers } from "./handlers.js";
import { checkOptions, OPTIONS } from "./options.js";
import { unknownOptions, warn } from "../../shared/options.js";
import { THEME } from "../../shared/generative-methods.js";
import {
  droppedSource,
  droppedVariable,
  isAboutSource,
  isToldOtherwise,
  refusedSource,
  rehint,
  unfinished,
} from "./problems.js";
import { feedbackFor } from "./prompt.js";
import { Run } from "./run.js";
import { resolveTheme, themeContext, themeCss } from "./theme.js";
import type { GenerativeWidget, Outcome, WidgetOptions } from "./types.js";

const MOST_CODE = 32 << 20;
/** A frame with no height gets no animation frames, and scripts would measure it wrongly. */
const EMPTY_HEIGHT = 24;

/** Shows code that a model is still writing. It is one host with no server, and one widget at a time. */
export async function createWidget(options: WidgetOptions): Promise<GenerativeWidget> {
  checkOptions(options);
  const { container, maxHeight, onError, onDiagnostic = onError ? undefined : warn } = options;
  const endMs = options.endMs ?? 30_000;
  const advise = (diagnostic: Diagnostic): void => tell(() => (onDiagnostic ?? warn)(diagnostic));
  function report(diagnostic: Diagnostic): void {
    tell(() => onDiagnostic?.(diagnostic));
    tell(() => onError?.({ ...diagnostic, kind: diagnostic.code }));
  }
  unknownOptions("createWidget", options, OPTIONS).forEach(advise);
  const asked = askedFor(options.csp);
  const frameOrigins = sourcesFor(asked, "frame-src");
  let theme = resolveTheme(options.theme);
  [...uselessSources(options.csp).map(droppedSource), ...theme.dropped.map(droppedVariable)].forEach(advise);

  /** `run` takes the code. It differs from `shown` only while a replacement loads out of sight. */
  let run = new Run(report);
  let shown = run;
  let isClosed = false;
  let finished: Promise<Outcome> | undefined;
  const toolData: { arguments?: JsonObject; result?: ToolResult } = {};
  const reader = new StringMemberReader("code");
  const runOf = (widget?: Widget): Run | undefined => (!widget || widget.key === run.key ? run : undefined);

  const host = await createHost({
    hostInfo: { name: options.product ?? "casement", version: "1" },
    sandboxUrl: options.sandboxUrl,
    product: options.product,
    stableSalt: options.id,
    limits: options.limits,
    wasm: options.wasm,
    policy: {
      csp: writeCsp(asked),
      frame: frameOrigins,
      features: ["forms"],
      unlistedTools: true,
    },
    context: {
      availableDisplayModes: options.onRequestDisplayMode ? ["inline", "fullscreen", "pip"] : ["inline"],
      ...options.context,
      ...(maxHeight !== undefined && {
        containerDimensions: { ...(options.context?.containerDimensions as object), maxHeight },
      }),
      ...themeContext(theme),
    },
    scriptErrorText: true,
    ...hostHandlers(options),
    onNotification: ({ method, params }, widget) => runOf(widget)?.hear(method, params),
    onDiagnostic(diagnostic, widget) {
      if (isAboutSource(diagnostic)) advise(refusedSource(diagnostic));
      else if (!isToldOtherwise(diagnostic)) runOf(widget)?.report(rehint(diagnostic));
    },
  });

  const sendTheme = (widget?: Widget): void => widget?.notify(THEME, { css: themeCss(theme) });

  async function mount(target: Run): Promise<void> {
    const resource = bootstrap(theme, frameOrigins, options);
    const title = options.title ?? "Generated widget";
    const widget = await host.mount(target.holder, {
      resource,
      title,
      key: target.key,
      height: Math.max(EMPTY_HEIGHT, options.minHeight ?? 0),
    });
    if (target !== run) return widget.close();
    target.widget = widget;
    if (toolData.arguments) widget.sendInput(toolData.arguments);
    if (toolData.result) widget.sendResult(toolData.result);
    widget.addEventListener("ready", () => {
      sendTheme(widget);
      target.handshakeDone(widget.frame);
    });
    widget.addEventListener("close", ({ detail: { error } }) =>
      error ? target.stop(rehint(error)) : target.stop(unfinished("when it was closed"), { quietly: true }),
    );
  }

  async function retire(old: Run): Promise<void> {
    old.stop(unfinished("when it was closed or replaced"), { quietly: true });
    old.holder.style.display = "none";
    await old.widget?.close();
    old.holder.remove();
  }

  /** Starts a new run out of sight. It has its real width there, so that scripts measure right. */
  function restart({ isStream }: { isStream: boolean }): void {
    if (run !== shown) void retire(run);
    const next = (run = new Run(report));
    finished = undefined;
    Object.assign(next.holder.style, { height: "0", overflow: "hidden" });
    next.holder.inert = true;
    shown.holder.after(next.holder);
    mount(next)
      .then(() => (isStream ? reveal(next) : undefined))
      .catch((error) => next.stop(rehint(error)));
  }

  async function reveal(next: Run): Promise<void> {
    if (next !== run || next === shown || !next.widget || isClosed) return;
    const old = shown;
    shown = next;
    next.holder.removeAttribute("style");
    next.holder.inert = false;
    await retire(old);
  }

  function check(code: unknown, lengthBefore = 0): asserts code is string {
    if (isClosed) throw new CasementError("widget-closed", "The widget is closed.", "Create another.");
    if (typeof code !== "string") throw misuse("Widget code", "a string");
    if (lengthBefore + code.length > (options.limits?.resourceBytes ?? MOST_CODE)) {
      throw new CasementError(
        "limit-exceeded",
        "The code is too long.",
        "Raise limits.resourceBytes if this is intended.",
      );
    }
  }

  function write(chunk: string): void {
    check(chunk, run.code.length);
    if (!chunk) return;
    if (run.isEnded)
      throw new CasementError("widget-ended", "The code is already complete.", "Call replace(code).");
    run.write(chunk);
  }

  /** Code that only continues what is streaming keeps its frame, and so what the user has typed. */
  function setCode(code: string, how: { isStream: boolean }): void {
    if (run.isEnded || !code.startsWith(run.code)) restart(how);
    write(code.slice(run.code.length));
  }

  function outcomeOf({ diagnostics }: Run): Outcome {
    return {
      ok: !diagnostics.length,
      diagnostics: [...diagnostics],
      feedback: feedbackFor(diagnostics, readCsp(shown.widget?.csp ?? "")),
    };
  }

  function end(): Promise<Outcome> {
    const ending = run;
    ending.end(endMs);
    return (finished ??= ending.settled.then(() => reveal(ending)).then(() => outcomeOf(ending)));
  }

  async function close(): Promise<void> {
    isClosed = true;
    await Promise.all([retire(run), retire(shown)]);
    await host.close();
  }

  container.append(run.holder);
  try {
    await mount(run);
    if (typeof options.code === "string") {
      write(options.code);
      void end();
    }
  } catch (error) {
    await close();
    throw error;
  }

  const visible = (): Widget => shown.widget as Widget;
  return {
    get frame() {
      return visible().frame;
    },
    get csp() {
      return visible().csp as string;
    },
    get code() {
      return run.code;
    },
    get outcome() {
      return outcomeOf(run);
    },
    write,
    writeArguments(input) {
      if (typeof input === "string") return write(reader.push(input));
      const code = input?.code ?? "";
      check(code);
      if (!run.code.startsWith(code)) setCode(code, { isStream: true });
    },
    end,
    async replace(code) {
      check(code);
      setCode(code, { isStream: false });
      return end();
    },
    setTheme(next) {
      theme = resolveTheme(next, theme);
      theme.dropped.map(droppedVariable).forEach(advise);
      if (isClosed) return;
      // The variables first, so that they are in place when the widget hears of the change.
      for (const { widget } of new Set([run, shown])) sendTheme(widget);
      host.setContext(themeContext(theme));
    },
    setDisplayMode: (mode) => visible().setDisplayMode(mode),
    notifyToolInput(input) {
      run.widget?.sendInput(input);
      toolData.arguments = input;
    },
    notifyToolResult(result) {
      run.widget?.sendResult(result);
      toolData.result = result;
    },
    close,
  };
}

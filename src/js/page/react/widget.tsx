import { type CSSProperties, type ReactElement, type ReactNode, useEffect, useRef, useState } from "react";
import { Presenter, type ShownCall, showsText, textOf, type WidgetView } from "../element/presenter.js";
import type { FrameOptions } from "../../shared/types/host.js";
import type {
  Diagnostic,
  DisplayMode,
  LogEntry,
  ModelContextUpdate,
  Widget,
  WidgetMessage,
} from "../../shared/types/widget.js";
import { useLatest } from "./latest.js";
import { useCasement } from "./provider.js";

export interface CasementWidgetProps extends ShownCall, Omit<FrameOptions, "key"> {
  /** The `key` option of `mount`, since React keeps that name for itself. */
  widgetKey?: string;
  className?: string;
  style?: CSSProperties;
  /** Shown until the widget is ready. */
  loading?: ReactNode;
  /** Shown when there is no widget. Default: the error's message, if any, and the tool's text. */
  fallback?: ReactNode | ((details: { text: string; error?: Error & Diagnostic }) => ReactNode);

  onReady?(widget: Widget): void;
  onError?(error: Error & Diagnostic): void;
  onClose?(): void;
  onDiagnostic?(diagnostic: Diagnostic): void;
  onResize?(size: { height: number }): void;
  onDisplayMode?(change: { mode: DisplayMode }): void;
  /** A message that the provider's `onMessage` accepted. */
  onMessage?(message: WidgetMessage): void;
  onModelContext?(update: ModelContextUpdate): void;
  onLog?(entry: LogEntry): void;
  onToolsChange?(): void;
}

const HANDLERS = {
  diagnostic: "onDiagnostic",
  resize: "onResize",
  displaymode: "onDisplayMode",
  message: "onMessage",
  modelcontext: "onModelContext",
  log: "onLog",
  toolschange: "onToolsChange",
} as const;

function defaultFallback({ text, error }: { text: string; error?: Error }): ReactElement {
  return (
    <>
      {error && <div role="alert">{error.message}</div>}
      <div style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>{text}</div>
    </>
  );
}

/** Shows a tool call's widget. It calls no tool, so rendering twice does no harm. */
export function CasementWidget(props: CasementWidgetProps): ReactElement {
  const { host, error: hostError } = useCasement();
  const latest = useLatest(props);
  const container = useRef<HTMLDivElement>(null);
  const presenter = useRef<Presenter | undefined>(undefined);
  const [shown, setShown] = useState<WidgetView>({ state: "loading" });

  useEffect(() => {
    const own = new Presenter(container.current as Element, {
      onView(view) {
        setShown((before) => (before.state === view.state && !view.error ? before : view));
        if (view.state === "ready") latest.current.onReady?.(view.widget as Widget);
        if (view.state === "closed") latest.current.onClose?.();
        if (view.error) latest.current.onError?.(view.error);
      },
      onEvent: (type, detail) => latest.current[HANDLERS[type]]?.(detail as never),
    });
    presenter.current = own;
    return () => void own.stop();
  }, [latest]);

  useEffect(() => {
    const { title, height, lazy, widgetKey: key } = props;
    presenter.current?.show(host, props, { title, height, lazy, key });
  });

  useEffect(() => {
    if (hostError) latest.current.onError?.(hostError);
  }, [hostError, latest]);

  const view: WidgetView = hostError
    ? { state: "error", error: hostError }
    : host
      ? shown
      : { state: "loading" };
  const { loading = <div role="status">Loading…</div>, fallback = defaultFallback } = props;
  return (
    <div className={props.className} style={props.style} data-state={view.state}>
      {view.state === "loading" && loading}
      {showsText(view) &&
        (typeof fallback === "function"
          ? fallback({ text: textOf(props.result), error: view.error })
          : fallback)}
      <div ref={container} />
    </div>
  );
}

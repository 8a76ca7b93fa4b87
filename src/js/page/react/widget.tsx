import {
  type CSSProperties,
  type ReactElement,
  type ReactNode,
  type Ref,
  useEffect,
  useImperativeHandle,
  useInsertionEffect,
  useRef,
  useState,
} from "react";
import { drawBar, STRINGS, summaryOf, type WidgetStrings } from "../element/bar.js";
import { type ShownCall, showsLoading, showsText, textOf, type WidgetView } from "../element/presenter.js";
import { type SharingOptions, SharingPresenter } from "../element/sharing.js";
import { needsSignIn } from "../../shared/sign-in.js";
import { warn } from "../../shared/options.js";
import type {
  Diagnostic,
  DisplayMode,
  LogEntry,
  ModelContextUpdate,
  Widget,
  WidgetMessage,
} from "../../shared/types/widget.js";
import { takeFocus } from "../element/healing.js";
import { toldToOwner } from "../lazy/host.js";
import { adoptLook } from "../look/sheet.js";
import { useLatest } from "./latest.js";
import { Failure } from "./notice.js";
import { park } from "./park.js";
import { useProvided } from "./provider.js";
import { useUnknownProps } from "./unknown-props.js";

export interface CasementWidgetHandle {
  /** Mounts the same call anew, as after a sign-in that had expired. */
  retry(): void;
}

export interface CasementWidgetProps extends ShownCall, Omit<SharingOptions, "key"> {
  /** The `key` option of `mount`, since React keeps that name for itself. */
  widgetKey?: string;
  /** React 19. In React 18, take `retry` from the details of `fallback`. */
  ref?: Ref<CasementWidgetHandle>;
  /** Shows whose widget it is and what it may reach, in a line above it. */
  bar?: boolean;
  strings?: Partial<WidgetStrings>;
  className?: string;
  style?: CSSProperties;
  /** Shown until the widget is ready. */
  loading?: ReactNode;
  /** Shown when there is no widget. Default: the error's message, if any, and the tool's text. */
  fallback?:
    ReactNode | ((details: { text: string; error?: Error & Diagnostic; retry(): void }) => ReactNode);

  onReady?(widget: Widget): void;
  onError?(error: Error & Diagnostic): void;
  onStalled?(reason: Error & Diagnostic): void;
  onClose?(): void;
  onDiagnostic?(diagnostic: Diagnostic): void;
  onResize?(size: { height: number }): void;
  onDisplayMode?(change: { mode: DisplayMode; panel?: Element }): void;
  /** A message that the provider's `onMessage` accepted. */
  onMessage?(message: WidgetMessage): void;
  onModelContext?(update: ModelContextUpdate): void;
  onLog?(entry: LogEntry): void;
  onToolsChange?(): void;
  onGrantChange?(): void;
}

const HANDLERS = {
  diagnostic: "onDiagnostic",
  resize: "onResize",
  displaymode: "onDisplayMode",
  message: "onMessage",
  modelcontext: "onModelContext",
  log: "onLog",
  toolschange: "onToolsChange",
  grantchange: "onGrantChange",
} as const;

const PROPS = [
  ...(["tool", "resourceUri", "resource", "partialArguments", "arguments", "result"] as const),
  ...(["cancelled", "held", "restored", "readOnly", "modelContext"] as const),
  ...(["title", "height", "lazy", "widgetKey", "ref", "className", "style", "loading", "fallback"] as const),
  ...(["onReady", "onError", "onStalled", "onClose"] as const),
  ...(["bar", "strings", "reuse"] as const),
  ...Object.values(HANDLERS),
];

/** The page shows only an error's message, so with no handler its hint goes to the console. */
export function tellOfFailure(error: Error & Diagnostic, onError: CasementWidgetProps["onError"]): void {
  if (onError) onError(error);
  else if (!needsSignIn(error)) warn(error);
}

/** Shows a tool call's widget. It calls no tool, so rendering twice does no harm. */
export function CasementWidget(props: CasementWidgetProps): ReactElement {
  const { host, error: hostError, retry: retryHost } = useProvided();
  const latest = useLatest(props);
  const container = useRef<HTMLDivElement>(null);
  const presenter = useRef<SharingPresenter | undefined>(undefined);
  const [shown, setShown] = useState<WidgetView>({ state: "loading" });
  const parkedIn = useRef<Element | undefined>(undefined);
  const retry = (): void => (retryHost ? retryHost() : presenter.current?.retry());
  // Reading `ref` from props is an error in React 18, where it is not one of their own members.
  useImperativeHandle({ ...props }.ref, () => ({ retry }));
  useUnknownProps("CasementWidget", props, PROPS, props.onDiagnostic ?? warn);

  // The one clean-up that runs before React removes the frame, and only when it really does.
  useInsertionEffect(
    () => () => void (parkedIn.current = container.current ? park(container.current) : undefined),
    [],
  );

  useEffect(() => {
    const own = new SharingPresenter(container.current as Element, {
      onView(view) {
        if (view.error && toldToOwner.has(view.error)) return;
        setShown(view);
        if (view.state === "ready" && !view.isLater) latest.current.onReady?.(view.widget as Widget);
        if (view.state === "closed") latest.current.onClose?.();
        if (view.error && view.state === "stalled") latest.current.onStalled?.(view.error);
        else if (view.error) tellOfFailure(view.error, latest.current.onError);
      },
      onEvent(type, detail) {
        // The bar is drawn from the handle, whose changes React does not see.
        if (type === "grantchange") setShown((view) => ({ ...view }));
        latest.current[HANDLERS[type]]?.(detail as never);
      },
    });
    presenter.current = own;
    return () => void own.stop().finally(() => parkedIn.current?.remove());
  }, [latest]);

  useEffect(() => {
    const { title, height, lazy, reuse, widgetKey: key } = props;
    presenter.current?.show(host, props, { title, height, lazy, reuse, key });
  });

  useEffect(() => {
    if (hostError) latest.current.onError?.(hostError);
  }, [hostError, latest]);

  const view: WidgetView = hostError
    ? { state: "error", error: hostError }
    : host
      ? shown
      : { state: "loading" };
  const { strings } = props;
  function retryInPlace(): void {
    takeFocus(container.current as HTMLElement);
    retry();
  }
  const {
    loading = (
      <div className="casement-line" role="status">
        {strings?.loading ?? STRINGS.loading}
      </div>
    ),
    fallback = (
      <>
        {view.error && (
          <Failure
            summary={summaryOf(view.error, strings)}
            error={view.error}
            strings={strings}
            actions={[{ label: strings?.retry ?? STRINGS.retry, onClick: retryInPlace }]}
          />
        )}
        <div className="casement-result">{textOf(props.result)}</div>
      </>
    ),
  } = props;
  return (
    <div className={props.className} style={props.style} data-state={view.state} ref={adoptLook}>
      {props.bar && !view.reveal && (
        <div ref={(place) => void (place && drawBar(place, view.widget, props.strings))} />
      )}
      {showsLoading(view) && loading}
      {view.state === "joined" && (
        <button type="button" className="casement-link" data-part="joined" onClick={view.reveal}>
          {props.strings?.joined ?? STRINGS.joined}
        </button>
      )}
      {showsText(view) &&
        (typeof fallback === "function"
          ? fallback({ text: textOf(props.result), error: view.error, retry })
          : fallback)}
      <div ref={container} />
    </div>
  );
}

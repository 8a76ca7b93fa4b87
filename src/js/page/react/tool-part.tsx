import { type ReactElement, type ReactNode, useEffect, useMemo, useState, useSyncExternalStore } from "react";
import { CasementError } from "../../shared/error.js";
import {
  isCleared,
  isFinished,
  originOf,
  questionOf,
  stateOf,
  type ToolPart,
  toolOf,
  widgetKeyOf,
} from "../../shared/tool-part.js";
import type { Host } from "../../shared/types/host.js";
import type { ToolResult } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import type { ChatOfParts } from "../chat/parts.js";
import { whenHealed } from "../element/healing.js";
import { type ShownCall, textOf } from "../element/presenter.js";
import { toldToOwner } from "../lazy/host.js";
import { adoptLook } from "../look/sheet.js";
import { accountOf } from "../remote/account.js";
import { launchAgain } from "../remote/live.js";
import { type Placement, placementOf } from "../remote/owner.js";
import { mayShow, shownCall, wholeResult } from "../remote/tool-part.js";
import { useLatest } from "./latest.js";
import { CasementContext, CasementProvider, useProvided } from "./provider.js";
import { Fallback, LABELS, type Labels, Status, type ToolPartView } from "./tool-status.js";
import { CasementWidget, type CasementWidgetProps, tellOfFailure } from "./widget.js";

type Drawn = ReactNode | ((view: ToolPartView) => ReactNode);

export interface CasementToolPartProps extends Omit<
  CasementWidgetProps,
  Exclude<keyof ShownCall, "modelContext" | "restored"> | "fallback"
> {
  part: ToolPart;
  /** What `wireChat` gave. It stands for `hosts`, `stopped` and `onApproval`, and needs no provider. */
  chat?: ChatOfParts;
  /** The chat is no longer working on this message, so an unfinished call will never finish. */
  stopped?: boolean;
  /** `false` shows no widget until its call is known to run. Before that, a widget can only draw. */
  eager?: boolean;
  /** For several servers: a host for each key of `aiTools({ … })`. Default: the provider's host. */
  hosts?: Record<string, Host | undefined>;
  /** `addToolApprovalResponse` of `useChat`. With it, a call that awaits approval has buttons. */
  onApproval?(response: { id: string; approved: boolean }): unknown;
  /** Shown above the widget or the fallback. Default: a line that names the state, until the call is done. */
  status?: Drawn;
  /** Shown when there is no widget. Default: the tool's text. */
  fallback?: Drawn;
  /** The words of the default status. `{tool}` is filled in. */
  labels?: Partial<Labels>;
}

/** `useChat` is idle for an instant between an approval and its request. That is no stop. */
function useLasting(isSet: boolean): boolean {
  const [hasLasted, setHasLasted] = useState(isSet);
  useEffect(() => {
    const timer = setTimeout(() => setHasLasted(isSet));
    return () => clearTimeout(timer);
  }, [isSet]);
  return isSet && hasLasted;
}

type Opened = Pick<ToolPartView, "result" | "error" | "retry">;

function useResult(part: ToolPart, host: Host | undefined, placement: Placement | undefined): Opened {
  const latest = useLatest(part);
  const hasResult = isFinished(part);
  const key = widgetKeyOf(part);
  const [opened, setOpened] = useState<Opened & { key: string }>();
  useEffect(() => {
    const current = new AbortController();
    const show = (outcome: Opened): void => void (current.signal.aborted || setOpened({ key, ...outcome }));
    async function open(launch?: Promise<void>): Promise<void> {
      try {
        await launch;
        show({ result: await wholeResult(latest.current, host) });
      } catch (thrown) {
        const error = thrown as Error & Diagnostic;
        accountOf(error)?.whenSignedIn(() => void open(), current.signal);
        const mayLaunch = host && (launch || error.code === "result-expired");
        function retry(): void {
          // The button goes, so that a second click cannot call the tool again.
          show({ error });
          void open(mayLaunch ? launchAgain(latest.current, host) : undefined);
        }
        show({ error, retry: error.code === "result-sealed" ? undefined : retry });
      }
    }
    void open();
    return () => current.abort();
  }, [hasResult, key, latest, host, placement]);
  return hasResult && opened?.key === key ? opened : {};
}

function usePlacement(
  part: ToolPart,
  host: Host | undefined,
  isChosen: boolean,
): { placement?: Placement; error?: Error & Diagnostic; retry?(): void } {
  const latest = useLatest(part);
  const { server, serverId } = originOf(part) ?? {};
  const [attempt, setAttempt] = useState(0);
  const asked = useMemo(
    () => ({ host, server, serverId, isChosen, attempt }),
    [host, server, serverId, isChosen, attempt],
  );
  const [known, setKnown] = useState<{ asked: object; placement: Placement; error?: Error & Diagnostic }>();
  useEffect(() => {
    const { host, isChosen } = asked;
    if (!host) return;
    let current: AbortController;
    function ask(host: Host, tries: number): void {
      current?.abort();
      const { signal } = (current = new AbortController());
      placementOf(latest.current, host, isChosen).then(
        (placement) =>
          signal.aborted ||
          setKnown({ asked, placement, error: placement === "foreign" ? foreignError() : undefined }),
        (error) => {
          if (signal.aborted || toldToOwner.has(error)) return;
          // The same failure again is no news for `onError`.
          setKnown((known) =>
            known?.asked === asked && known.error?.code === error.code
              ? known
              : { asked, placement: "unreachable", error },
          );
          whenHealed(error, tries, signal, () => ask(host, tries + 1));
        },
      );
    }
    ask(host, 0);
    return () => current.abort();
  }, [asked, latest]);
  if (known?.asked !== asked) return {};
  return { ...known, retry: known.error && (() => setAttempt(attempt + 1)) };
}

const foreignError = (): CasementError =>
  new CasementError(
    "part-foreign",
    "This call was made on another server, so its widget is not shown here.",
    "Give CasementToolPart hosts, or give each server's two hosts the same server.id.",
  );

type CallProps = Omit<CasementToolPartProps, "chat" | "hosts"> & {
  isHosted: boolean;
  isChosen?: boolean;
  /** A wired chat knows that, so there is no instant of doubt to wait out. */
  isKnownOver?: boolean;
  /** It gives nothing on a server, where the place is drawn empty. */
  placeOf?(part: ToolPart): HTMLElement | undefined;
};

function Call(props: CallProps): ReactElement {
  const {
    part,
    stopped,
    isHosted,
    isChosen = false,
    isKnownOver,
    placeOf,
    eager = true,
    onApproval,
    ...shown
  } = props;
  const { labels: ownLabels, className, style, status, fallback, ...widgetProps } = shown;
  const labels = { ...LABELS, ...ownLabels };
  const { host, error: hostError } = useProvided();
  // With no wired chat to say, a call is restored if it was over when it was first drawn.
  const [wasOver] = useState(isFinished(part) && stopped !== false);
  const { tool } = toolOf(part);
  const isOver = useLasting(!!stopped && part.state !== "approval-requested");
  const state = stateOf(part, isOver || !!isKnownOver);
  const { placement, error: placeError, retry } = usePlacement(part, host, isChosen);
  // A route that was away has given no key, so the result is opened again when it is back.
  const { result, error: sealError, retry: reopen } = useResult(part, host, placement);
  const error = placeError ?? sealError;
  const onError = useLatest(props.onError);
  useEffect(() => void (error && tellOfFailure(error, onError.current)), [error, onError]);

  const text =
    part.errorText ??
    textOf(
      result ?? (isFinished(part) || !originOf(part) ? (part.output as ToolResult | undefined) : undefined),
    );
  // A call that waits offers the sign-in already, and one with no widget needs none.
  const hasSomethingToShow = state !== "question" && originOf(part)?.hasWidget !== false;
  const view: ToolPartView = {
    state,
    tool,
    title: part.title ?? tool,
    text,
    result,
    error: accountOf(error) && !hasSomethingToShow ? undefined : error,
    retry: retry ?? reopen,
    part,
  };
  const draw = (drawn: Drawn, own: ToolPartView, Default: typeof Status): ReactNode => {
    if (drawn === undefined)
      return (
        <Default
          view={own}
          labels={labels}
          strings={props.strings}
          onApproval={placement?.startsWith("shared") ? undefined : onApproval}
        />
      );
    return typeof drawn === "function" ? drawn(own) : drawn;
  };
  const hasNoWidget = !isHosted || !!error || !mayShow(part, state, placement, result);
  const isDue = isCleared(part) || (eager && !part.approval);
  function holdQuestion(holder: HTMLElement | null): void {
    const place = holder && placeOf?.(part);
    if (place && place.parentNode !== holder) holder.replaceChildren(place);
  }

  return (
    <div
      className={className}
      style={style}
      data-tool={tool}
      data-state={state}
      tabIndex={-1}
      ref={adoptLook}
    >
      {draw(status, view, Status)}
      {placeOf && state === "question" && <div data-part="question" ref={holdQuestion} />}
      {placeOf && state === "running" && questionOf(part) && (
        <div className="casement-progress" data-part="progress" role="status" ref={holdQuestion} />
      )}
      {hasNoWidget
        ? draw(fallback, view, Fallback)
        : isDue &&
          (placement || hostError) && (
            <CasementWidget
              key={widgetKeyOf(part)}
              widgetKey={widgetKeyOf(part)}
              restored={wasOver}
              {...widgetProps}
              {...shownCall(part, state, placement, result)}
              fallback={({ error, retry }) => draw(fallback, { ...view, error, retry }, Fallback)}
            />
          )}
    </div>
  );
}

const NO_HOST = {};

function WiredCall({
  chat,
  ...props
}: Omit<CasementToolPartProps, "hosts"> & { chat: ChatOfParts }): ReactElement {
  const { part } = props;
  const useRead = <Value,>(read: () => Value): Value => useSyncExternalStore(chat.subscribe, read, read);
  const hostState = useRead(() => chat.hostOf(part).state);
  const stopped = useRead(() => chat.stateOf(part) === "stopped");
  return (
    <CasementContext.Provider value={hostState ?? NO_HOST}>
      <Call
        onApproval={chat.answer}
        restored={chat.isRestored(part)}
        {...props}
        stopped={stopped}
        isKnownOver={stopped}
        isHosted={!!hostState}
        placeOf={chat.placeOf}
        isChosen={chat.hostOf(part).isChosen}
      />
    </CasementContext.Provider>
  );
}

/** Draws one tool part of a `useChat` message, in any state. It calls no tool. */
export function CasementToolPart({ hosts, chat, ...props }: CasementToolPartProps): ReactElement {
  const { part } = props;
  const { server } = toolOf(part);
  // An approval keeps the call, though it changes the widget's key.
  const key = `${server} ${part.toolCallId} ${part.toolName ?? part.type}`;
  if (chat) return <WiredCall key={key} {...props} chat={chat} />;
  if (!hosts) return <Call key={key} {...props} isHosted />;
  const isHosted = server !== undefined && Object.hasOwn(hosts, server);
  return (
    <CasementProvider host={isHosted ? hosts[server] : undefined}>
      <Call key={key} {...props} isHosted={isHosted} isChosen />
    </CasementProvider>
  );
}

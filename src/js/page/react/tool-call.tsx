// One call on the host that is provided: its status, its question, and its widget or what stands in for that.
import { type ReactElement, type ReactNode, useEffect, useRef, useState } from "react";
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
import type { ToolResult } from "../../shared/types/mcp.js";
import { textOf } from "../element/presenter.js";
import { adoptLook } from "../look/sheet.js";
import { accountOf } from "../remote/account.js";
import { mayShow, shownCall } from "../remote/tool-part.js";
import { useLatest } from "./latest.js";
import { useProvided } from "./provider.js";
import { Fallback } from "./tool-fallback.js";
import type { CasementToolPartProps, Drawn } from "./tool-part-props.js";
import { Status } from "./tool-status.js";
import { LABELS, type ToolPartView } from "./tool-view.js";
import { usePlacement } from "./use-placement.js";
import { useResult } from "./use-result.js";
import { CasementWidget, tellOfFailure } from "./widget.js";

interface CallProps extends Omit<CasementToolPartProps, "chat" | "hosts"> {
  /** Its server has a host, though that may not have started. */
  isHosted: boolean;
  /** The host was chosen by the server's key, so the two need not be compared. */
  isChosen?: boolean;
  /** A wired chat knows that, so there is no instant of doubt to wait out. */
  isKnownOver?: boolean;
  /** Where a wired chat puts the call's question or progress. It gives nothing on a server. */
  placeOf?(part: ToolPart): HTMLElement | undefined;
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

function textOfPart(part: ToolPart, result: ToolResult | undefined): string {
  // Until one of Casement's calls has finished, its output is a question or a task.
  const output = isFinished(part) || !originOf(part) ? (part.output as ToolResult | undefined) : undefined;
  return part.errorText ?? textOf(result ?? output);
}

/** The product's own rendering, or else the usual one. */
function draw(own: Drawn, view: ToolPartView, usual: ReactElement): ReactNode {
  if (own === undefined) return usual;
  return typeof own === "function" ? own(view) : own;
}

export function Call({
  part,
  stopped,
  isHosted,
  isChosen = false,
  isKnownOver = false,
  placeOf,
  eager = true,
  onApproval,
  labels: ownLabels,
  className,
  style,
  status,
  fallback,
  ...widgetProps
}: CallProps): ReactElement {
  const { host, error: hostError } = useProvided();
  const box = useRef<HTMLElement | null>(null);
  // With no wired chat to say, a call is restored if it was over when it was first drawn.
  const [wasOver] = useState(isFinished(part) && stopped !== false);
  const isOver = useLasting(!!stopped && part.state !== "approval-requested");
  const state = stateOf(part, isOver || isKnownOver);

  const { placement, error: placeError, retry: placeAgain } = usePlacement(part, host, isChosen);
  const { result, error: resultError, retry: openAgain } = useResult(part, host, placement);
  const error = placeError ?? resultError;
  const onError = useLatest(widgetProps.onError);
  useEffect(() => {
    if (error) tellOfFailure(error, onError.current);
  }, [error, onError]);

  const { tool } = toolOf(part);
  const labels = { ...LABELS, ...ownLabels };
  // A call that waits offers the sign-in already, and one with no widget needs none.
  const isNeedlessOffer = accountOf(error) && (state === "question" || originOf(part)?.hasWidget === false);
  const view: ToolPartView = {
    state,
    tool,
    title: part.title ?? tool,
    text: textOfPart(part, result),
    result,
    error: isNeedlessOffer ? undefined : error,
    retry: placeAgain ?? openAgain,
    part,
  };

  function holdBox(element: HTMLElement | null): void {
    box.current = element;
    adoptLook(element);
  }

  /** A button is about to go, and the focus would fall to the top of the page. */
  function keepFocus(): void {
    box.current?.focus({ preventScroll: true });
  }

  function answer(approved: boolean): void {
    keepFocus();
    onApproval?.({ id: part.approval?.id ?? "", approved });
  }

  function holdQuestion(holder: HTMLElement | null): void {
    const place = holder && placeOf?.(part);
    if (place && place.parentNode !== holder) holder.replaceChildren(place);
  }

  function drawFallback(view: ToolPartView): ReactNode {
    const usual = <Fallback view={view} labels={labels} strings={widgetProps.strings} onRetry={keepFocus} />;
    return draw(fallback, view, usual);
  }

  function drawWidget(): ReactNode {
    if (!isHosted || error || !mayShow(part, state, placement, result)) return drawFallback(view);
    const isDue = isCleared(part) || (eager && !part.approval);
    // With a host that has failed there is no placement, and the widget says why.
    if (!isDue || !(placement || hostError)) return null;
    return (
      <CasementWidget
        key={widgetKeyOf(part)}
        widgetKey={widgetKeyOf(part)}
        restored={wasOver}
        {...widgetProps}
        {...shownCall(part, state, placement, result)}
        fallback={({ error, retry }) => drawFallback({ ...view, error, retry })}
      />
    );
  }

  // Another user's call is not this one's to allow.
  const mayAnswer = onApproval && !placement?.startsWith("shared");
  return (
    <div className={className} style={style} data-tool={tool} data-state={state} tabIndex={-1} ref={holdBox}>
      {draw(status, view, <Status view={view} labels={labels} onAnswer={mayAnswer ? answer : undefined} />)}
      {placeOf && state === "question" && <div data-part="question" ref={holdQuestion} />}
      {placeOf && state === "running" && questionOf(part) && (
        <div className="casement-progress" data-part="progress" role="status" ref={holdQuestion} />
      )}
      {drawWidget()}
    </div>
  );
}

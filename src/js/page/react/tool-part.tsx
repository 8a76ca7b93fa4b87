import { type ReactElement, type ReactNode, useEffect, useMemo, useState } from "react";
import { CasementError } from "../../shared/error.js";
import type { Host } from "../../shared/types/host.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { embedsWidget, type ShownCall, textOf } from "../element/presenter.js";
import { belongsTo } from "../remote/owner.js";
import { originOf, type ToolPart, toolOf, wholeResult } from "../remote/tool-part.js";
import { useLatest } from "./latest.js";
import { CasementProvider, useCasement } from "./provider.js";
import { CasementWidget, type CasementWidgetProps } from "./widget.js";

const STATUS = {
  streaming: "Preparing {tool}…",
  running: "Running {tool}…",
  approval: "Run {tool}?",
  done: "Ran {tool}",
  failed: "{tool} failed",
  denied: "{tool} was not allowed",
  stopped: "{tool} was stopped",
};
const LABELS = { ...STATUS, approve: "Allow", deny: "Deny" };

export interface ToolPartView {
  state: keyof typeof STATUS;
  /** The tool's name on its MCP server. */
  tool: string;
  title: string;
  /** The result's text, or the reason for a failure. */
  text: string;
  /** Why the tool's widget cannot be shown. */
  error?: Error & Diagnostic;
  /** Mounts the widget anew. */
  retry?(): void;
  part: ToolPart;
}

type Drawn = ReactNode | ((view: ToolPartView) => ReactNode);

export interface CasementToolPartProps extends Omit<
  CasementWidgetProps,
  Exclude<keyof ShownCall, "modelContext"> | "fallback"
> {
  part: ToolPart;
  /** The chat is no longer working on this message, so an unfinished call will never finish. */
  stopped?: boolean;
  /** `false` shows no widget until its call is approved or has a result. For a tool that needs approval. */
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
  labels?: Partial<typeof LABELS>;
}

const TEXT = { margin: 0, whiteSpace: "pre-wrap", overflowWrap: "anywhere" } as const;
const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function stateOf(part: ToolPart, isStopped: boolean): ToolPartView["state"] {
  if (part.state === "output-denied" || part.approval?.approved === false) return "denied";
  if (part.state === "output-error") return "failed";
  if (part.state === "approval-requested") return "approval";
  if (part.state === "output-available" && !part.preliminary) {
    return (part.output as ToolResult | null)?.isError === true ? "failed" : "done";
  }
  return isStopped ? "stopped" : part.state === "input-streaming" ? "streaming" : "running";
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

function useResult(part: ToolPart): { result?: ToolResult; error?: Error & Diagnostic } {
  const latest = useLatest(part);
  const isFinished = part.state === "output-available" && !part.preliminary;
  const [opened, setOpened] = useState({});
  useEffect(() => {
    let isCurrent = true;
    wholeResult(latest.current).then(
      (result) => isCurrent && setOpened({ result }),
      (error) => isCurrent && setOpened({ error }),
    );
    return () => void (isCurrent = false);
  }, [isFinished, latest]);
  return isFinished ? opened : {};
}

/** "foreign" is another server's part, and "unlisted" one whose tool the page's host does not list. */
type Standing = "listed" | "unlisted" | "foreign" | "unreachable";

async function standingOf(part: ToolPart, host: Host, isChosen: boolean): Promise<Standing> {
  const origin = originOf(part);
  if (!(isChosen && origin) && !(await belongsTo(part, host))) return origin ? "foreign" : "unlisted";
  const isListed = async () => (await host.tools()).some(({ name }) => name === toolOf(part).tool);
  if (await isListed()) return "listed";
  if (!origin?.hasWidget) return "unlisted";
  // The model may know of a new tool before the page does.
  host.notify({ method: "notifications/tools/list_changed" });
  return (await isListed()) ? "listed" : "unlisted";
}

function useStanding(
  part: ToolPart,
  host: Host | undefined,
  isChosen: boolean,
): { standing?: Standing; error?: Error & Diagnostic; retry?(): void } {
  const latest = useLatest(part);
  const { server, serverId } = originOf(part) ?? {};
  const [attempt, setAttempt] = useState(0);
  const asked = useMemo(
    () => ({ host, server, serverId, isChosen, attempt }),
    [host, server, serverId, isChosen, attempt],
  );
  const [known, setKnown] = useState<{ asked: object; standing: Standing; error?: Error & Diagnostic }>();
  useEffect(() => {
    if (!asked.host) return;
    let isCurrent = true;
    standingOf(latest.current, asked.host, asked.isChosen).then(
      (standing) =>
        isCurrent &&
        setKnown({ asked, standing, error: standing === "foreign" ? foreignError() : undefined }),
      (error) => isCurrent && setKnown({ asked, standing: "unreachable", error }),
    );
    return () => void (isCurrent = false);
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

function Status({ view, labels: own, onApproval }: { view: ToolPartView } & Partial<CasementToolPartProps>) {
  const labels = { ...LABELS, ...own };
  const { state, title, part } = view;
  const answer = (approved: boolean) => () => onApproval?.({ id: part.approval?.id ?? "", approved });
  return (
    <div data-part="status" hidden={state === "done"}>
      <div role="status">{labels[state].replace("{tool}", () => title)}</div>
      {state === "approval" && <pre style={TEXT}>{JSON.stringify(part.input, null, 2)}</pre>}
      {state === "approval" && onApproval && (
        <div data-part="actions">
          <button type="button" onClick={answer(false)}>
            {labels.deny}
          </button>{" "}
          <button type="button" onClick={answer(true)}>
            {labels.approve}
          </button>
        </div>
      )}
    </div>
  );
}

const defaultFallback = ({ text, error }: ToolPartView): ReactElement => (
  <div data-part="fallback" style={TEXT}>
    {error && <div role="alert">{error.message}</div>}
    {text}
  </div>
);

function Call(props: CasementToolPartProps & { isHosted: boolean; isChosen?: boolean }): ReactElement {
  const {
    part,
    stopped,
    isHosted,
    isChosen = false,
    eager = true,
    onApproval,
    labels,
    className,
    style,
    ...rest
  } = props;
  const { status, fallback = defaultFallback, ...widgetProps } = rest;
  const { host, error: hostError } = useCasement();
  const { tool } = toolOf(part);
  const state = stateOf(part, useLasting(!!stopped && part.state !== "approval-requested"));
  const { result, error: sealError } = useResult(part);
  const { standing, error = sealError, retry } = useStanding(part, host, isChosen);
  const onError = useLatest(props.onError);
  useEffect(() => void (error && onError.current?.(error)), [error, onError]);

  const text = part.errorText ?? textOf(result ?? (part.output as ToolResult | undefined));
  const view: ToolPartView = { state, tool, title: part.title ?? tool, text, error, retry, part };
  const draw = (drawn: Drawn, more?: Partial<ToolPartView>): ReactNode =>
    typeof drawn === "function" ? drawn({ ...view, ...more }) : drawn;
  // Only a server's own result may bring a widget to its host.
  const isUnknown = standing === "unlisted" && !(originOf(part) && embedsWidget(result));
  const hasNoWidget = !isHosted || isUnknown || !!error || state === "failed" || state === "denied";
  // A widget can call tools, this very one too, so it must not run ahead of the user's answer.
  const isCleared = part.approval ? part.approval.approved : eager || part.state === "output-available";
  const input = isObject(part.input) ? part.input : {};
  const isWriting = part.state === "input-streaming";

  return (
    <div className={className} style={style} data-tool={tool} data-state={state}>
      {status === undefined ? <Status view={view} labels={labels} onApproval={onApproval} /> : draw(status)}
      {hasNoWidget
        ? draw(fallback)
        : isCleared &&
          (standing || hostError) && (
            <CasementWidget
              widgetKey={part.toolCallId}
              {...widgetProps}
              tool={tool}
              partialArguments={isWriting ? input : undefined}
              arguments={isWriting ? undefined : input}
              result={result}
              cancelled={state === "stopped" ? "The user stopped the call." : undefined}
              fallback={(details) => draw(fallback, { error: details.error, retry: details.retry })}
            />
          )}
    </div>
  );
}

/** Draws one tool part of a `useChat` message, in any state. It calls no tool. */
export function CasementToolPart({ hosts, ...props }: CasementToolPartProps): ReactElement {
  const { server } = toolOf(props.part);
  const key = `${server} ${props.part.toolCallId} ${props.part.toolName ?? props.part.type}`;
  if (!hosts) return <Call key={key} {...props} isHosted />;
  const isHosted = server !== undefined && Object.hasOwn(hosts, server);
  return (
    <CasementProvider host={isHosted ? hosts[server] : undefined}>
      <Call key={key} {...props} isHosted={isHosted} isChosen />
    </CasementProvider>
  );
}

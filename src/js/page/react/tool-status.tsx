// What a tool part shows above its widget, and in place of it.
import { type ReactElement, useRef } from "react";
import { isCleared, type ToolPart, type ToolState } from "../../shared/tool-part.js";
import type { ToolResult } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";

export const LABELS = {
  streaming: "Preparing {tool}…",
  running: "Running {tool}…",
  approval: "Run {tool}?",
  question: "{tool} is waiting for your answer",
  done: "Ran {tool}",
  failed: "{tool} failed",
  denied: "{tool} was not allowed",
  stopped: "{tool} was stopped",
  interrupted: "{tool} was stopped, and may have run",
  approve: "Allow",
  deny: "Deny",
  retry: "Try again",
  relaunch: "Open again",
  image: "An image from {tool}",
};
export type Labels = typeof LABELS;

export interface ToolPartView {
  state: ToolState;
  /** The tool's name on its MCP server. */
  tool: string;
  title: string;
  /** The result's text, or the reason for a failure. */
  text: string;
  /** The whole result. Its `_meta` is for the widget alone. */
  result?: ToolResult;
  /** Why the tool's widget cannot be shown. */
  error?: Error & Diagnostic;
  /** Mounts the widget anew. */
  retry?(): void;
  part: ToolPart;
}

interface Props {
  view: ToolPartView;
  labels: Labels;
  onApproval?(response: { id: string; approved: boolean }): unknown;
}

const TEXT = { margin: 0, whiteSpace: "pre-wrap", overflowWrap: "anywhere" } as const;

export function Status({ view: { state, title, part }, labels, onApproval }: Props): ReactElement {
  const line = useRef<HTMLDivElement>(null);
  const answer = (approved: boolean) => () => {
    // The buttons are about to go, and the focus would fall to the top of the page.
    line.current?.closest<HTMLElement>("[data-tool]")?.focus({ preventScroll: true });
    onApproval?.({ id: part.approval?.id ?? "", approved });
  };
  return (
    <div data-part="status" hidden={state === "done"} ref={line}>
      <div role="status">
        {labels[state === "stopped" && isCleared(part) ? "interrupted" : state].replace(
          "{tool}",
          () => title,
        )}
      </div>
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

export function Fallback({ view: { title, text, result, error, retry }, labels }: Props): ReactElement {
  const blocks = Array.isArray(result?.content) ? result.content : [];
  const media = (type: string): string[] =>
    blocks.flatMap((block) =>
      block?.type === type && /^(image|audio)\/[\w.+-]+$/.test(String(block.mimeType))
        ? [`data:${block.mimeType};base64,${block.data}`]
        : [],
    );
  const [images, sounds] = [media("image"), media("audio")];
  const files = blocks.flatMap((block) =>
    [Object(block?.resource).uri ?? block?.uri].filter(
      (uri) => typeof uri === "string" && !uri.startsWith("ui:"),
    ),
  );
  const data =
    result?.structuredContent == null || images.length > 0
      ? ""
      : JSON.stringify(result.structuredContent, null, 2);
  return (
    // A product may give a long text a box that scrolls, which the keyboard must reach.
    <div
      data-part="fallback"
      style={TEXT}
      tabIndex={(text || data).split(/\n|.{60}/).length > 4 ? 0 : undefined}
    >
      {error && <div role="alert">{error.message}</div>}
      {error && retry && (
        <div data-part="actions">
          <button type="button" onClick={retry}>
            {error.code === "result-expired" ? labels.relaunch : labels.retry}
          </button>
        </div>
      )}
      {text || data || files.join("\n") || null}
      {images.map((src, at) => (
        <img
          key={at}
          src={src}
          alt={labels.image.replace("{tool}", () => title)}
          style={{ display: "block", maxWidth: "100%" }}
        />
      ))}
      {sounds.map((src, at) => (
        <audio key={at} src={src} controls />
      ))}
    </div>
  );
}

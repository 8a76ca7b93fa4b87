// What a tool part shows above its widget, and in place of it.
import { Fragment, type ReactElement, type ReactNode, useRef } from "react";
import { isSignIn } from "../../shared/sign-in.js";
import { isCleared, questionOf, type ToolPart, type ToolState } from "../../shared/tool-part.js";
import type { ToolResult } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import type { WidgetStrings } from "../element/bar.js";
import { visible } from "../look/visible.js";
import { Failure, Notice } from "./notice.js";

export const LABELS = {
  streaming: "Preparing {tool}…",
  running: "Working on {tool}…",
  approval: "Allow the assistant to use {tool}?",
  question: "{tool} is waiting for your answer",
  signingIn: "Waiting for you to sign in",
  done: "Used {tool}",
  failed: "{tool} did not work",
  denied: "{tool} was not allowed",
  stopped: "{tool} was stopped",
  interrupted: "{tool} was stopped, but may have gone through",
  unavailable: "This could not be shown.",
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
  strings?: Partial<WidgetStrings>;
  onApproval?(response: { id: string; approved: boolean }): unknown;
}

/** `get_weather` and `startDate` read as "Get weather" and "Start date". */
function inWords(name: string): string {
  const words = name
    .replace(/[-_]+/g, " ")
    .replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (first) => ` ${first.toLowerCase()}`);
  return words.trim().replace(/^[a-z]/, (first) => first.toUpperCase()) || name;
}

/** The name is set apart, since a server's title is seldom written to fit in a sentence. */
const withName = (label: string, name: string): ReactNode =>
  label.split("{tool}").map((piece, at) => (
    <Fragment key={at}>
      {at > 0 && <bdi className="casement-name">{visible(name)}</bdi>}
      {piece}
    </Fragment>
  ));

/** All that an approval would send. The names stay as they are, since two may differ only in spelling. */
function Values({ input }: { input: unknown }): ReactNode {
  const isObject = typeof input === "object" && !Array.isArray(input);
  const entries = isObject || input === undefined ? Object.entries(input ?? {}) : [["", input] as const];
  if (entries.length === 0) return null;
  return (
    <dl className="casement-values" data-part="arguments">
      {entries.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{visible(name)}</dt>
          <dd dir="auto">
            {visible(typeof value === "string" && value.trim() ? value : String(JSON.stringify(value)))}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function labelOf(state: ToolState, part: ToolPart): keyof Labels {
  if (isSignIn(questionOf(part))) return state === "question" ? "signingIn" : state;
  return state === "stopped" && isCleared(part) ? "interrupted" : state;
}

export function Status({ view: { state, tool, title, part }, labels, onApproval }: Props): ReactElement {
  const line = useRef<HTMLDivElement>(null);
  const answer = (approved: boolean) => () => {
    // The buttons are about to go, and the focus would fall to the top of the page.
    line.current?.closest<HTMLElement>("[data-tool]")?.focus({ preventScroll: true });
    onApproval?.({ id: part.approval?.id ?? "", approved });
  };
  const label = labels[labelOf(state, part)];
  const actions = onApproval && [
    { label: labels.deny, onClick: answer(false) },
    { label: labels.approve, onClick: answer(true), isPrimary: true },
  ];
  const isAsking = state === "approval";
  // One tree for every state, since a screen reader announces only a change to a status that was there before.
  return (
    <div
      className={isAsking ? "casement-status" : "casement-line"}
      data-part="status"
      hidden={state === "done"}
      ref={line}
    >
      <Notice isPlain={!isAsking} actions={isAsking ? actions : undefined}>
        <div role="status">{withName(label, title === tool ? inWords(tool) : title)}</div>
        {isAsking && <Values input={part.input} />}
      </Notice>
    </div>
  );
}

export function Fallback({
  view: { title, text, result, error, retry },
  labels,
  strings,
}: Props): ReactElement {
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
      className="casement-result"
      tabIndex={(text || data).split(/\n|.{60}/).length > 4 ? 0 : undefined}
    >
      {error && (
        <Failure
          summary={labels.unavailable}
          error={error}
          strings={strings}
          actions={
            retry && [
              { label: error.code === "result-expired" ? labels.relaunch : labels.retry, onClick: retry },
            ]
          }
        />
      )}
      {text || data || files.join("\n") || null}
      {images.map((src, at) => (
        <img key={at} src={src} alt={labels.image.replace("{tool}", () => title)} />
      ))}
      {sounds.map((src, at) => (
        <audio key={at} src={src} controls />
      ))}
    </div>
  );
}

// Reads a tool part of the AI SDK's UI messages, in any framework.
import { MOST_EXPECTED } from "./route.js";
import { QUESTION, type ToolOrigin, type ToolOutput } from "./tool-output.js";
import type { SealedQuestion } from "./types/elicit.js";

/** The members of the SDK's `ToolUIPart` and `DynamicToolUIPart` that Casement reads. */
export interface ToolPart {
  type: string;
  toolCallId: string;
  state: string;
  toolName?: string;
  title?: string;
  toolMetadata?: object;
  input?: unknown;
  output?: unknown;
  preliminary?: boolean;
  errorText?: string;
  approval?: { id: string; approved?: boolean; isAutomatic?: boolean; reason?: string };
}

export const isToolPart = <Part extends { type: string }>(part: Part): part is Part & ToolPart =>
  /^(tool-|dynamic-tool$)/.test(part.type);

export const originOf = (part: ToolPart): ToolOrigin | undefined =>
  (part.toolMetadata as { casement?: ToolOrigin } | undefined)?.casement;

export const isWidgetCall = (part: ToolPart): boolean => !!originOf(part)?.isWidgetTool;

/** The start that the names of one widget's own tools share. Nothing, for any other name. */
export const widgetPrefixOf = (name: unknown): string | undefined =>
  typeof name === "string" ? /^(widget_[0-9a-f]{8}_)[\w-]{1,48}$/.exec(name)?.[1] : undefined;

/** What the part's tool has asked the user, in place of a result. */
export function questionOf(part: ToolPart): SealedQuestion | undefined {
  const question =
    part.state === "output-available" ? (part.output as ToolOutput | null)?.[QUESTION] : undefined;
  return typeof question?.requestState === "string" && originOf(part) ? question : undefined;
}

/** A round with nothing to ask stands for a task under way. */
export const isTask = (question: SealedQuestion | undefined): boolean =>
  !!question && Object.keys(question.inputRequests ?? {}).length === 0;

export const isFinished = (part: ToolPart): boolean =>
  part.state === "output-available" && !part.preliminary && !questionOf(part);

/** The call is known to run, or to have run. Until then the user may yet be asked about it, and deny it. */
export function isCleared(part: ToolPart): boolean {
  if (part.approval) return part.approval.approved === true;
  return part.state === "output-available" || originOf(part)?.isCleared === true;
}

export type CalledTool = { tool: string; server?: string };

/** The tool's name on its MCP server, and that server's key in `aiTools({ … })`. */
export function toolOf(part: ToolPart): CalledTool {
  const { tool = part.toolName ?? part.type.replace(/^tool-/, ""), server } = originOf(part) ?? {};
  return { tool, server };
}

/** The tools of the last few widgets in a conversation, which is opened at its end. The last comes first. */
export function lastWidgetCalls(messages: readonly { parts: readonly { type: string }[] }[]): CalledTool[] {
  const shown = messages
    .flatMap(({ parts }) => parts.filter(isToolPart))
    .filter((part) => originOf(part)?.hasWidget && isFinished(part));
  const calls = shown.map(toolOf).toReversed();
  return [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()].slice(0, MOST_EXPECTED);
}

/** An approval's id opens its result, so only 32 bits of a hash of it go into a key. */
export function shortHash(text: string, radix = 36): string {
  const hash = [...text].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 16777619), 2166136261);
  return (hash >>> 0).toString(radix);
}

/**
 * A `key` for the part's widget that no other call has, though a provider may use an id again.
 * A part from before there were steps keeps the id alone, under which its state was saved.
 */
export function widgetKeyOf(part: ToolPart): string {
  const { toolCallId, approval } = part;
  const step = originOf(part)?.step;
  if (!step) return toolCallId;
  // In a stored part, the step may be that of the request which ran the approved call.
  return `${toolCallId}:${approval && !approval.isAutomatic ? shortHash(String(approval.id)) : step}`;
}

export type ToolState =
  "streaming" | "running" | "approval" | "question" | "done" | "failed" | "denied" | "stopped";

/** `isOver`: the chat has left the call behind, so one that is unfinished will never finish. */
export function stateOf(part: ToolPart, isOver: boolean): ToolState {
  if (part.state === "output-denied" || part.approval?.approved === false) return "denied";
  if (part.state === "output-error") return "failed";
  if (isFinished(part)) {
    return Object(part.output).isError === true ? "failed" : "done";
  }
  if (isOver) return "stopped";
  if (questionOf(part)) return isTask(questionOf(part)) ? "running" : "question";
  if (part.state === "approval-requested") return "approval";
  return part.state === "input-streaming" ? "streaming" : "running";
}

/** How many of the user's last messages a request can name as ones whose replies were cut off. */
export const MOST_CUT_OFF = 4;

// Brings a conversation that was stopped, passed over or cut short into a form that providers accept.
import { isToolPart, originOf, type ToolPart } from "../../shared/tool-part.js";
import { toolNameOf } from "./toolbox.js";
import type { ChatMessage, ChatPart } from "./types.js";

const STOPPED = "The call was stopped before it gave a result. It may have run.";
const INTERRUPTED = "The call was approved, but was stopped before it gave a result. It may have run.";
const ANSWERED =
  "The user answered the tool's question, but the call was stopped before it gave a result. It may have run.";
export const UNAVAILABLE = "The call was approved, but its tool is not available now. It did not run.";

export interface Knowledge {
  hasTool(name: string): boolean;
  /** For a call that the page has not seen start. */
  hasStarted(part: ToolPart): boolean;
}

const failed = (part: ToolPart, errorText: string): ToolPart[] => [
  { ...part, state: "output-error", preliminary: false, errorText },
];

/** An answer is acted on only in the very last step. Any other would be a call with no result. */
function settle(part: ToolPart, isInLastStep: boolean, { hasTool, hasStarted }: Knowledge): ToolPart[] {
  if (part.preliminary) return originOf(part) ? failed(part, ANSWERED) : [];
  if (part.state.startsWith("output-")) return [part];
  // If it vanished, the model would make the call again.
  if (part.state === "input-available") return failed(part, STOPPED);
  if (part.state === "input-streaming" && hasStarted(part)) return failed(part, STOPPED);
  if (part.state !== "approval-responded") return [];
  if (!part.approval?.approved) return [isInLastStep ? part : { ...part, state: "output-denied" }];
  if (isInLastStep && hasTool(toolNameOf(part))) return [part];
  return failed(part, isInLastStep ? UNAVAILABLE : INTERRUPTED);
}

export function stepsOf(parts: ChatPart[]): ChatPart[][] {
  const steps: ChatPart[][] = [[]];
  for (const part of parts) {
    if (part.type === "step-start") steps.push([]);
    steps.at(-1)?.push(part);
  }
  return steps;
}

/** Providers refuse a blank text, and OpenAI reasoning that nothing follows. */
const isBlank = (part: ChatPart): boolean => part.type === "text" && !part.text?.trim();
const saysSomething = (step: ChatPart[]): boolean =>
  step.some(({ type }) => type !== "step-start" && type !== "reasoning");

/** Anthropic refuses an id that comes twice. A call that is about to run keeps its own. */
function withUniqueIds(messages: ChatMessage[]): ChatMessage[] {
  const isLive = (part: ChatPart): boolean => part.state === "approval-responded";
  const taken = new Set(
    messages.flatMap(({ parts }) => parts.filter(isLive)).map(({ toolCallId }) => toolCallId),
  );
  let repeats = 0;
  const rename = (part: ChatPart): ChatPart => {
    if (!isToolPart(part) || isLive(part)) return part;
    let id = part.toolCallId;
    while (taken.has(id)) id = `${part.toolCallId.slice(0, 32)}_${++repeats}`;
    taken.add(id);
    return { ...part, toolCallId: id };
  };
  return messages.map((message) => ({ ...message, parts: message.parts.map(rename) }));
}

/** The calls of the step that the conversation ends with. */
export function lastCallsOf(messages: ChatMessage[]): (ChatPart & ToolPart)[] {
  const parts = messages.at(-1)?.parts.filter((part) => !isBlank(part)) ?? [];
  return stepsOf(parts).findLast(saysSomething)?.filter(isToolPart) ?? [];
}

export function settled(messages: ChatMessage[], knowledge: Knowledge): ChatMessage[] {
  const last = new Set<ChatPart>(lastCallsOf(messages));
  const cleaned = messages.map((message) => {
    const parts = message.parts
      .filter((part) => !isBlank(part))
      .flatMap((part): ChatPart[] => (isToolPart(part) ? settle(part, last.has(part), knowledge) : [part]));
    const kept = stepsOf(parts).filter(saysSomething).flat();
    const isEmptyTurn = message.role === "user" && kept.length === 0;
    return { ...message, parts: isEmptyTurn ? [{ type: "text", text: "(empty message)" }] : kept };
  });
  return withUniqueIds(cleaned);
}

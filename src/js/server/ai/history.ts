// Brings a conversation that was stopped, passed over or cut short into a form that providers accept.
import type { UIMessage } from "ai";
import { isToolPart, originOf, type ToolPart } from "../../shared/tool-part.js";

export type Message = Omit<UIMessage, "id">;
type Part = Message["parts"][number];

const INTERRUPTED = "The call was approved, but was stopped before it gave a result. It may have run.";
const ANSWERED =
  "The user answered the tool's question, but the call was stopped before it gave a result. It may have run.";
const UNAVAILABLE = "The call was approved, but its tool is not available now. It did not run.";

/** The SDK acts on an answer only in the very last step. Any other would be a call with no result. */
function settle(part: ToolPart, isInLastStep: boolean, hasTool: (name: string) => boolean): ToolPart[] {
  if (part.preliminary && originOf(part))
    return [{ ...part, state: "output-error", preliminary: false, errorText: ANSWERED }];
  if (part.state.startsWith("output-")) return part.preliminary ? [] : [part];
  if (part.state !== "approval-responded") return [];
  if (!part.approval?.approved) return [isInLastStep ? part : { ...part, state: "output-denied" }];
  if (isInLastStep && hasTool(part.toolName ?? part.type.slice("tool-".length))) return [part];
  return [{ ...part, state: "output-error", errorText: isInLastStep ? UNAVAILABLE : INTERRUPTED }];
}

function stepsOf(parts: Part[]): Part[][] {
  const steps: Part[][] = [[]];
  for (const part of parts) {
    if (part.type === "step-start") steps.push([]);
    steps.at(-1)?.push(part);
  }
  return steps;
}

/** Providers refuse a blank text, and OpenAI reasoning that nothing follows. */
const isBlank = (part: Part): boolean => part.type === "text" && !part.text?.trim();
const saysSomething = (step: Part[]): boolean =>
  step.some(({ type }) => type !== "step-start" && type !== "reasoning");

/** Anthropic refuses an id that comes twice. A call that is about to run keeps its own. */
function withUniqueIds(messages: Message[]): Message[] {
  const isLive = (part: ToolPart): boolean => part.state === "approval-responded";
  const taken = new Set(
    messages.flatMap(({ parts }) => (parts as ToolPart[]).filter(isLive)).map(({ toolCallId }) => toolCallId),
  );
  let repeats = 0;
  const rename = (part: Part): Part => {
    if (!isToolPart(part) || isLive(part)) return part;
    let id = part.toolCallId;
    while (taken.has(id)) id = `${String(part.toolCallId).slice(0, 32)}_${++repeats}`;
    taken.add(id);
    return { ...part, toolCallId: id } as Part;
  };
  return messages.map((message) => ({ ...message, parts: message.parts.map(rename) }));
}

export function settled(messages: Message[], hasTool: (name: string) => boolean): Message[] {
  const cleaned = messages.map((message, at) => {
    const steps = stepsOf(message.parts.filter((part) => !isBlank(part))).filter(saysSomething);
    const parts = steps.map((step) => {
      const isLast = at === messages.length - 1 && step === steps.at(-1);
      return step.flatMap((part) => (isToolPart(part) ? (settle(part, isLast, hasTool) as Part[]) : [part]));
    });
    const kept = parts.filter(saysSomething).flat();
    const isEmptyTurn = message.role === "user" && kept.length === 0;
    return { ...message, parts: isEmptyTurn ? [{ type: "text" as const, text: "(empty message)" }] : kept };
  });
  return withUniqueIds(cleaned);
}

// A reply as the AI SDK's stream of UI messages, so that the page is the same whichever loop answers it.
import { isToolPart, type ToolPart } from "../../shared/tool-part.js";
import { NOTE_KIND } from "../turn/context.js";
import type { ChatMessage, ChatPart } from "../turn/types.js";

type Call = ChatPart & ToolPart;

function chunksOfNew(part: ChatPart): object[] {
  const { type, text: delta, providerMetadata } = part;
  if (type === "step-start") return [{ type: "start-step" }];
  if (isToolPart(part)) return [{ ...part, type: "tool-input-available", dynamic: true, output: undefined }];
  if (type !== "text" && type !== "reasoning") return [part];
  return [
    { type: `${type}-start`, id: type },
    { type: `${type}-delta`, id: type, delta },
    { type: `${type}-end`, id: type, providerMetadata },
  ];
}

function chunksOfState(part: Call): object[] {
  const { state, toolCallId, toolMetadata, approval, output, preliminary, errorText } = part;
  if (state === "approval-requested")
    return [{ type: "tool-approval-request", toolCallId, approvalId: approval?.id }];
  if (!state.startsWith("output-")) return [];
  return [{ type: `tool-${state}`, dynamic: true, toolCallId, toolMetadata, output, preliminary, errorText }];
}

/** A denial turns into an approval where another tab had allowed the call first. */
function chunksOfApproval({ approval }: Call, before: ChatPart | undefined): object[] {
  const wasDenied = !!before && isToolPart(before) && before.approval?.approved === false;
  if (!wasDenied || !approval?.approved) return [];
  return [{ type: "tool-approval-response", approvalId: approval.id, approved: true }];
}

/** Gives a function that says what the reply has gained since it was last called. */
export function changesOf(reply: ChatMessage, isNew: boolean): () => object[] {
  const known = reply.parts.filter(({ kind }) => !isNew || kind !== NOTE_KIND);
  const sent = new Map(known.map((part) => [part, { ...part }]));
  return () =>
    reply.parts.flatMap((part) => {
      const before = sent.get(part);
      sent.set(part, { ...part });
      const hasMoved = isToolPart(part) && (before?.state !== part.state || before.output !== part.output);
      const moves = hasMoved ? [...chunksOfApproval(part, before), ...chunksOfState(part)] : [];
      return [...(before ? [] : chunksOfNew(part)), ...moves];
    });
}

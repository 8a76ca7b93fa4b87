// The SDK runs any call that the page has marked as approved, and tells its tool little about it. This
// finds the name of that call's record. The ledger then decides whether it runs.
import type { ModelMessage } from "ai";
import { change, UNWRITTEN } from "../store/change.js";
import type { ServerTool } from "../turn/server-tool.js";

const WEEK_MS = 7 * 24 * 3_600_000;

/** The approval that starts this call, and the step that made it. None for a call that the model has just made. */
export function approvalOf(
  toolCallId: string,
  messages: ModelMessage[] = [],
): { id: string; step?: unknown } | undefined {
  const last = messages.at(-1);
  if (last?.role !== "tool") return undefined;
  // Some providers use a call's id again.
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId))
    return undefined;
  const approved = new Set(
    last.content.map((part) => part.type === "tool-approval-response" && part.approved && part.approvalId),
  );
  const parts = messages.flatMap(({ role, content }) =>
    role === "assistant" && typeof content !== "string" ? content : [],
  );
  const request = parts
    .filter((part) => part.type === "tool-approval-request")
    .findLast((part) => part.toolCallId === toolCallId && approved.has(part.approvalId));
  const call = parts
    .filter((part) => part.type === "tool-call")
    .findLast((part) => part.toolCallId === toolCallId);
  return request && { id: request.approvalId, step: call?.providerOptions?.casement?.step };
}

const keyOf = (tool: ServerTool, toolCallId: string, input: unknown): Promise<string> =>
  tool.inside.ledger.keyFor("step", [toolCallId, tool.name, input]);

/** The SDK's own conversion of messages leaves the step out, so the newest one of each call is kept. */
export async function rememberStep(
  tool: ServerTool,
  toolCallId: string,
  input: unknown,
  step: string,
): Promise<void> {
  const key = await keyOf(tool, toolCallId, input);
  const write = () => ({ text: step, expiresAt: Date.now() + WEEK_MS });
  // If this fails, the call's record has failed too, and that is reported.
  await change(tool.inside.ledger.store, key, write, UNWRITTEN).catch(() => {});
}

export const stepOf = async (
  tool: ServerTool,
  toolCallId: string,
  input: unknown,
): Promise<string | undefined> => tool.inside.ledger.store.get(await keyOf(tool, toolCallId, input));

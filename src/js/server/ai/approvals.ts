// Threat: the page sends the whole conversation, and the SDK runs any call that is marked there as
// approved. So an approved call runs only if this process saw the model make it, or its question
// bears the SDK's signature. Cost: without a secret, a question does not outlive the process.
import type { ModelMessage, ToolApprovalRequest } from "ai";
import { CasementError } from "../../shared/error.js";
import { shortDigest } from "../../shared/bytes.js";
import { sortedJson } from "../sorted-json.js";
import { forgetOldest } from "../remembered.js";
import type { ServerHost } from "../types.js";

export interface ModelCall {
  toolCallId: string;
  /** As the provider knows it, so it names the server's key too. */
  toolName: string;
  input: unknown;
}

/** For each call that the model made and that has not run, the hosts that it was made for. */
const waiting = new Map<string, ServerHost[]>();
const usedApprovals = new Set<string>();

const nameOf = (host: ServerHost, { toolCallId, toolName, input }: ModelCall): Promise<string> =>
  shortDigest(sortedJson([host.server?.id, toolCallId, toolName, input]));

export async function recordCall(host: ServerHost, call: ModelCall): Promise<void> {
  const name = await nameOf(host, call);
  waiting.set(name, [...(waiting.get(name) ?? []).slice(-99), host]);
  forgetOldest(waiting);
}

/** A host that has been closed leaves its questions to the one that replaces it. */
async function takeCall(host: ServerHost, call: ModelCall): Promise<boolean> {
  const name = await nameOf(host, call);
  const hosts = waiting.get(name) ?? [];
  const at = hosts.includes(host) ? hosts.indexOf(host) : hosts.findIndex(({ isClosed }) => isClosed);
  if (at >= 0) hosts.splice(at, 1);
  if (hosts.length === 0) waiting.delete(name);
  return at >= 0;
}

/** The question whose answer starts this call. None for a call that the model has just made. */
export function approvalOf(
  toolCallId: string,
  messages: ModelMessage[] = [],
): ToolApprovalRequest | undefined {
  const last = messages.at(-1);
  if (last?.role !== "tool") return undefined;
  // Some providers use a call's id again.
  if (last.content.some((part) => part.type === "tool-result" && part.toolCallId === toolCallId)) {
    return undefined;
  }
  const approved = new Set(
    last.content.map((part) => part.type === "tool-approval-response" && part.approved && part.approvalId),
  );
  return messages
    .flatMap(({ role, content }) => (role === "assistant" && typeof content !== "string" ? content : []))
    .filter((part) => part.type === "tool-approval-request")
    .findLast((part) => part.toolCallId === toolCallId && approved.has(part.approvalId));
}

async function isSigned(call: ModelCall, approval: ToolApprovalRequest, secret?: string): Promise<boolean> {
  const { approvalId, signature } = approval;
  if (!secret || !signature) return false;
  const { verifyToolApprovalSignature } = await import("ai/internal");
  return verifyToolApprovalSignature({ ...call, approvalId, signature, secret }).catch(() => false);
}

/** Rejects unless the call may run now. An approval counts once. */
export async function claimCall(
  host: ServerHost,
  call: ModelCall,
  approval: ToolApprovalRequest | undefined,
  secret: string | undefined,
): Promise<void> {
  if (!approval) return void (await takeCall(host, call));
  const use = await shortDigest(JSON.stringify([approval.approvalId, call.toolCallId]));
  const isMade =
    !usedApprovals.has(use) && ((await takeCall(host, call)) || (await isSigned(call, approval, secret)));
  if (usedApprovals.has(use)) {
    throw new CasementError(
      "approval-used",
      "This approval was used before, so the call was not made again. It may already have run.",
      "Have the model make the call anew.",
    );
  }
  if (!isMade) {
    throw new CasementError(
      "approval-unverified",
      "The call did not run, since nothing shows that the model made it. " +
        "To outlast a restart or reach another instance, an approval needs the shared secret approvalSecret.",
      "Give the same secret to aiTools as approvalSecret and to the SDK as experimental_toolApprovalSecret.",
    );
  }
  usedApprovals.add(use);
  forgetOldest(usedApprovals);
}

// The calls of the last reply that waited for the user, who has denied them or typed past them.
//
// A second tab holds its own copy of the conversation, and may have allowed or answered such a call
// already. If the model heard only that it was denied or unanswered, it would make the call again.
import type { Fate } from "../../shared/route.js";
import { isToolPart, questionOf, type ToolPart } from "../../shared/tool-part.js";
import { callIdOf, stopCall } from "../call-record.js";
import { insideOf } from "../inside.js";
import { lastCallsOf } from "./history.js";
import { remarkOn } from "./lost.js";
import { MOST_LOOKUPS, recordIdOfPart } from "./prepare.js";
import { type Toolbox, toolNameOf } from "./toolbox.js";
import type { ChatMessage } from "./types.js";

const DENIED_TOO_LATE =
  "The denial came too late, since this call had been allowed before, perhaps in another tab. It may have run.";

/** The calls that have gone on in another copy of the conversation. */
export interface Overtaken {
  /** Those whose denial this request brings. Each must go through `failAsAllowed`. */
  deniedTooLate: ToolPart[];
  /** What the model must be told of the others, whose reply is over. */
  remarks: string[];
}

const isDenied = (part: ToolPart): boolean => part.approval?.approved === false;

/** Says whether the call has gone on elsewhere, though its part says that it never did. */
async function close(part: ToolPart, toolbox: Toolbox): Promise<boolean> {
  const host = toolbox.hostOf(part);
  if (!host) return false;
  const { ledger } = insideOf(host);
  const asking = callIdOf(questionOf(part)?.requestState);
  const id = asking ?? (await recordIdOfPart(part));
  // While the store is down no call runs, and the next one reports that.
  const readFate = (): Promise<Fate | undefined> => ledger.fate(id).catch(() => undefined);
  if (asking) {
    // Read first, since a call that is stopped no longer shows whether it had its answer.
    const fate = await readFate();
    await stopCall(ledger, id);
    return fate === "running" || fate === "unknown" || fate === "ran";
  }
  if (isDenied(part))
    await ledger.apply(id, "deny").catch((error) => error.code === "store-failed" && host.report(error));
  else await stopCall(ledger, id);
  // The model is told anyway that an approved call with no result may have run.
  if (part.approval?.approved) return false;
  const fate = await readFate();
  return fate !== undefined && fate !== "never-ran";
}

/** Makes the part say that its call may have run. */
export async function failAsAllowed(part: ToolPart, toolbox: Toolbox): Promise<void> {
  // The SDK's check of stored messages takes an error only with an approval that was given.
  Object.assign(part, { approval: { ...part.approval, approved: true, reason: undefined } });
  const tool = toolbox.serverToolOf(part);
  if (tool) await tool.fail(part, DENIED_TOO_LATE);
  else Object.assign(part, { state: "output-error", errorText: DENIED_TOO_LATE });
}

/** Records that these calls can never run. */
export async function closeWhatWasLeft(messages: ChatMessage[], toolbox: Toolbox): Promise<Overtaken> {
  const live = new Set<ToolPart>(lastCallsOf(messages));
  const calls = messages.findLast(({ role }) => role === "assistant")?.parts.filter(isToolPart) ?? [];
  const left = calls.filter((part) => {
    const waits = part.state.startsWith("approval-") || questionOf(part);
    return waits && (!live.has(part) || isDenied(part));
  });
  const closing = left.slice(-MOST_LOOKUPS).map(async (part) => ((await close(part, toolbox)) ? [part] : []));
  const overtaken = (await Promise.all(closing)).flat();
  const deniedTooLate = overtaken.filter((part) => live.has(part));
  const remarks = overtaken
    .filter((part) => !live.has(part))
    .map(async (part) =>
      remarkOn({ id: await recordIdOfPart(part), name: toolNameOf(part), isForThisMessage: false }),
    );
  return { deniedTooLate, remarks: await Promise.all(remarks) };
}

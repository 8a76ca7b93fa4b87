// A server that wants a sign-in lists no tools, so the core can judge no call. These stand in until it can.
import { notSignedIn, postponedIn, SIGN_IN_QUESTION, SIGN_IN_TOOL } from "../../shared/sign-in.js";
import type { SealedAnswer } from "../../shared/types/elicit.js";
import type { Tool, ToolCall, ToolResult } from "../../shared/types/mcp.js";
import { callIdOf, type CallNames, CallRecord, stopCall } from "../call-record.js";
import type { Ledger } from "../ledger.js";
import type { ServerCallOptions } from "../types.js";
import { type Account, signInNeeded } from "./account.js";

/** The model gets this in their place. A call of it puts the offer into the conversation. */
export const signInToolFor = (serverName: string): Tool => ({
  name: SIGN_IN_TOOL,
  title: `Sign-in to ${serverName}`,
  description:
    "Offers the user a button to sign in to this server. Call it when they ask for something that needs the server, and its other tools are missing.",
  inputSchema: { type: "object", properties: {} },
});

/** The result, or a sealed round as the core would give one. */
export async function requestSignIn(
  account: Account,
  record: CallRecord,
  given: ToolCall,
  { takesQuestions, answer }: ServerCallOptions,
): Promise<ToolResult> {
  const call = { ...given, byModel: true };
  if (answer) await record.step("open", answer.requestState, call);
  await record.step("claim", undefined, call);
  if (answer && answer.inputResponses?.signIn?.action !== "accept") return notSignedIn(false);
  const { isSignedIn, isNeeded } = await account.state();
  if (isSignedIn && (answer || !isNeeded))
    return { content: [{ type: "text", text: "Signed in. This server can now be used." }] };
  if (!takesQuestions) throw signInNeeded();
  const requestState = await record.step("seal", {}, call);
  return { resultType: "input_required", inputRequests: SIGN_IN_QUESTION, requestState };
}

/** What a call had come with, when its server's tools could not be listed. Its own record has not moved. */
export interface Postponed extends Pick<CallNames, "id" | "isApproved"> {
  answer?: SealedAnswer;
}

/** An offer to sign in, with a record of its own, whose seal holds that. */
export async function postpone(ledger: Ledger, call: ToolCall, postponed: Postponed): Promise<ToolResult> {
  const requestState = await new CallRecord(ledger).step("seal", { postponed }, { ...call, byModel: true });
  return { resultType: "input_required", inputRequests: SIGN_IN_QUESTION, requestState };
}

/** Declining needs no list of tools. Nothing, for an answer that declines no offer to sign in. */
export async function decline(
  ledger: Ledger,
  call: ToolCall,
  answer?: SealedAnswer,
): Promise<ToolResult | undefined> {
  const response = answer?.inputResponses?.signIn;
  if (!answer || !response || response.action === "accept") return undefined;
  const round = await new CallRecord(ledger).step("open", answer.requestState, { ...call, byModel: true });
  const earlier = postponedIn(Object(round).requestState);
  if (!earlier) return undefined;
  await stopCall(ledger, callIdOf(answer.requestState));
  return notSignedIn(earlier.requestState !== undefined);
}

/** Spends an offer of `postpone`. Nothing, for an answer to any other question. */
export async function takeUp(
  ledger: Ledger,
  given: ToolCall,
  answer: SealedAnswer,
): Promise<Postponed | undefined> {
  if (!answer.inputResponses?.signIn) return undefined;
  const [record, call] = [new CallRecord(ledger), { ...given, byModel: true }];
  const { postponed } = Object(await record.step("open", answer.requestState, call));
  if (!postponed) return undefined;
  await record.step("claim", undefined, call);
  await record.finish("succeed");
  return postponed;
}

// A server that wants a sign-in lists no tools. The model gets this one in their place, and a call of it
// puts the offer into the conversation, where the turn waits for it.
import { notSignedIn, SIGN_IN_QUESTION, SIGN_IN_TOOL } from "../../shared/sign-in.js";
import type { Tool, ToolCall, ToolResult } from "../../shared/types/mcp.js";
import type { CallRecord } from "../call-record.js";
import type { ServerCallOptions } from "../types.js";
import { type Account, signInNeeded } from "./account.js";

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

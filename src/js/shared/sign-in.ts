// A call that a server refuses for want of a sign-in has not run. Here that refusal becomes a question
// for the user, so the call waits, is recorded and goes on as it does for any other question.
import type { SealedQuestion } from "./types/elicit.js";
import type { AnsweringCall, RequestOptions, ToolResult } from "./types/mcp.js";

/** The query parameter that names a step of signing in, at the route of `createHosts`. */
export const OAUTH_PARAMETER = "oauth";
/** Marks the schema of the question. Its value is a `SignInStage`. */
const SIGN_IN_MARK = "casement/sign-in";
const STAGES = ["needed", "waiting", "failed"] as const;
export type SignInStage = (typeof STAGES)[number];
/** The tool that a turn offers in place of those of a server that wants a sign-in. */
export const SIGN_IN_TOOL = "request_sign_in";

/** Both are true while a call needs a wider scope than the user has given. */
export interface SignInState {
  isSignedIn: boolean;
  isNeeded: boolean;
}

const PREFIX = "casement/signing-in:";

export const needsSignIn = (error: unknown): boolean => Object(error).code === "sign-in-needed";

export const stageOf = (request: object | undefined): SignInStage | undefined =>
  STAGES.find((stage) => stage === Object(Object(request).requestedSchema)[SIGN_IN_MARK]);

export const isSignIn = (question: SealedQuestion | undefined): boolean =>
  !!stageOf(question?.inputRequests?.signIn?.params);

export const signInRequest = (stage: SignInStage, message = "Sign in to this server to go on.") => ({
  mode: "form" as const,
  message,
  requestedSchema: { type: "object", properties: {}, [SIGN_IN_MARK]: stage },
});

export const SIGN_IN_QUESTION = { signIn: { method: "elicitation/create", params: signInRequest("needed") } };

export function notSignedIn(hadBegun: boolean): ToolResult {
  const effect = hadBegun ? "was left unfinished. Part of it may have run" : "did not run";
  const text = `The sign-in to this server was declined, so the call ${effect}.`;
  return { isError: true, content: [{ type: "text", text }] };
}

/** What a call was answering when it met the need to sign in. Nothing, for the state of any other question. */
export function postponedIn(state: string | undefined): AnsweringCall | undefined {
  return state?.startsWith(PREFIX) ? JSON.parse(state.slice(PREFIX.length)) : undefined;
}

/** The question's state holds what the call was answering, if anything, to send that again. */
export async function callOrAsk(
  given: AnsweringCall,
  options: RequestOptions,
  send: (call: AnsweringCall) => Promise<ToolResult>,
): Promise<ToolResult> {
  let call = given;
  const { requestState: state, inputResponses, ...plain } = given;
  const earlier = postponedIn(state);
  if (earlier) {
    // A server could write this state too, so it gives no more than a server's own state would.
    call = { ...plain, requestState: earlier.requestState, inputResponses: earlier.inputResponses };
    if (inputResponses?.signIn?.action !== "accept") return notSignedIn(call.requestState !== undefined);
  }
  try {
    return await send(call);
  } catch (error) {
    if (!needsSignIn(error) || !options.allowInputRequired) throw error;
    return {
      resultType: "input_required",
      inputRequests: SIGN_IN_QUESTION,
      requestState:
        PREFIX + JSON.stringify({ requestState: call.requestState, inputResponses: call.inputResponses }),
    };
  }
}

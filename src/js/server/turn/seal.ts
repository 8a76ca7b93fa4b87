// Makes a tool part's output from a result, and gives the model a stored one only as its tool gave it.
import { encrypt } from "../../shared/cipher.js";
import { CasementError } from "../../shared/error.js";
import {
  type KeySource,
  type Live,
  QUESTION,
  SEALED,
  type Sealed,
  type ToolOutput,
} from "../../shared/tool-output.js";
import type { ContentBlock, JsonObject, ToolResult } from "../../shared/types/mcp.js";
import { sortedJson } from "../../shared/sorted-json.js";
import { isSigned, sign, type UserKey } from "../secrets.js";
import type { ServerOutcome } from "../types.js";

export interface SignedCall {
  tool: string;
  input: unknown;
}

const MOST_DEPTH = 64;
export const UNVERIFIED = "[Unverified: nothing shows that the tool itself gave the following.]";
const ALTERED = "The stored result of this call has been altered, so it is left out. The call may have run.";

/** The SDK's parser ends the whole reply at such a member, and its checks overflow on a deep value. */
function parsesInPage(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (depth > MOST_DEPTH) return false;
  return Object.entries(value).every(([name, member]) => {
    const isRefused =
      name === "__proto__" || (name === "constructor" && Object.hasOwn(Object(member), "prototype"));
    return !isRefused && parsesInPage(member, depth + 1);
  });
}

/** What would not parse goes to the model as text, which it reads just as well. */
function carried({ content, structuredContent, isError }: ToolResult): ToolResult {
  const asText = (value: unknown): ContentBlock => ({ type: "text", text: JSON.stringify(value) });
  const blocks = content?.map((block) => (parsesInPage(block) ? block : asText(block)));
  const members = parsesInPage(structuredContent)
    ? { content: blocks, structuredContent }
    : { content: [...(blocks ?? []), asText(structuredContent)] };
  return Object.fromEntries(
    Object.entries({ ...members, isError }).filter(([, value]) => value !== undefined),
  );
}

function withoutMeta<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const { _meta, ...rest } = value as JsonObject;
  return rest as Value;
}

/** What anyone who is shown the conversation may see. */
function shownOf({ content, structuredContent, isError }: ToolResult): ToolResult {
  const blocks = Array.isArray(content)
    ? content.map((block) =>
        withoutMeta(block?.resource ? { ...block, resource: withoutMeta(block.resource) } : block),
      )
    : undefined;
  return { content: blocks, structuredContent, isError };
}

/** The members in which `whole` differs from `part`. */
function beyond(whole: ToolResult, part: ToolResult): ToolResult | undefined {
  const members = Object.entries(whole).filter(
    ([name, value]) => value !== part[name] && JSON.stringify(value) !== JSON.stringify(part[name]),
  );
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

const signedText = ({ tool, input }: SignedCall, gave: unknown): string =>
  sortedJson([tool, input ?? {}, gave]);
const modelPartOf = ({ content, structuredContent, isError }: ToolResult): object => ({
  content,
  structuredContent,
  isError,
});

const uncarried = (): CasementError =>
  new CasementError(
    "result-unusable",
    "The call ran, but what it gave cannot be passed on, since it is nested too deeply or names a member __proto__.",
    "Its server must correct it.",
  );

/** `secret` is what the part will hold under `keyFrom`. */
export async function outputOf(
  { result, modelResult, question, live }: ServerOutcome & { live?: Live },
  call: SignedCall,
  { keyFrom, secret, userKey }: { keyFrom: KeySource; secret: string; userKey?: UserKey },
): Promise<ToolOutput> {
  if (!parsesInPage(question)) throw uncarried();
  try {
    const forModel = carried(modelResult);
    const shown = userKey ? shownOf(result) : result;
    const withheld = beyond(shown, forModel);
    const sealed: Sealed = {
      version: 1,
      ...(live && { live }),
      ...(withheld && { keyFrom, ...(await encrypt(withheld, secret)) }),
    };
    if (userKey) {
      const own = beyond(result, shown);
      const signature = await sign(userKey.signs, signedText(call, modelPartOf(forModel)));
      Object.assign(
        sealed,
        { version: 2, owner: userKey.id, signature },
        own && { private: await encrypt(own, userKey.opens) },
      );
    }
    return { ...forModel, [SEALED]: sealed, ...(question && { [QUESTION]: question }) };
  } catch (error) {
    throw error instanceof RangeError ? uncarried() : error;
  }
}

export function unverified(result: ToolResult): ToolResult {
  const blocks = Array.isArray(result.content) ? result.content : [];
  return { ...result, content: [{ type: "text", text: UNVERIFIED }, ...blocks] };
}

/** A result from before the secret, or under a key that is gone or is another user's, passes with a mark. */
export async function verified(
  output: ToolOutput,
  result: ToolResult,
  call: SignedCall,
  keys: UserKey[],
): Promise<ToolResult> {
  const { owner, signature } = output[SEALED] ?? {};
  const key = keys.find(({ id }) => id === owner);
  if (!key) return unverified(result);
  if (await isSigned(key.signs, signedText(call, modelPartOf(output)), signature)) return result;
  return { isError: true, content: [{ type: "text", text: ALTERED }] };
}

export const signError = (key: UserKey, call: SignedCall, text: string): Promise<string> =>
  sign(key.signs, signedText(call, text));

export async function isSignedError(
  keys: UserKey[],
  call: SignedCall,
  text: string,
  signature: unknown,
): Promise<boolean> {
  const verdicts = await Promise.all(
    keys.map((key) => isSigned(key.signs, signedText(call, text), signature)),
  );
  return verdicts.includes(true);
}

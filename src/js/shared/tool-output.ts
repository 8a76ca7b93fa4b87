// A tool's result as the AI SDK carries it to the page and back.
//
// Threat: `convertToModelMessages` sends a tool's whole output to the provider unless it is given
// that tool. So the output is what the model may see, and the rest is encrypted inside it. The key
// travels in a member of the tool part that the SDK gives to the page and never to a provider.
// Cost: whoever holds the whole part can read it, and the page needs a secure context.
import { fromBase64, sha256, toBase64 } from "./bytes.js";
import type { SealedQuestion } from "./types/elicit.js";
import type { ToolResult } from "./types/mcp.js";

export const SEALED = "casement/sealed";

/** In the output of a call that has not finished, since it asks the user something. */
export const QUESTION = "casement/question";

/** The `casement` member of a tool part's `toolMetadata`. */
export type ToolOrigin = {
  /** The host's key in `aiTools`, and its `server.id`. Older parts lack even the `null`. */
  server?: string;
  serverId?: string | null;
  tool: string;
  hasWidget: boolean;
  key: string;
  /** Differs for each step of the model that calls this tool. It is no secret. */
  step?: string;
  /** The call needs no approval, so it runs. */
  isCleared?: true;
  /** The tool is an open widget's own, and the page runs it. */
  isWidgetTool?: true;
};

/** An approved call runs in a later request than the one that sent the key, so its approval's id is the key. */
export type KeySource = "metadata" | "approval";

export type Sealed = { version: 1; keyFrom?: KeySource; iv?: string; data?: string };
export type ToolOutput = ToolResult & { [SEALED]?: Sealed; [QUESTION]?: SealedQuestion };

const utf8 = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);

export async function aesKey(secret: string): Promise<CryptoKey> {
  return crypto.subtle.importKey("raw", await sha256(secret), "AES-GCM", false, ["encrypt", "decrypt"]);
}

/** `modelResult`, with each member in which `result` differs from it sealed inside. */
export async function seal(
  { result, modelResult }: { result: ToolResult; modelResult: ToolResult },
  keyFrom: KeySource,
  secret: string,
): Promise<ToolOutput> {
  const withheld = Object.entries(result).filter(
    ([name, value]) =>
      value !== modelResult[name] && JSON.stringify(value) !== JSON.stringify(modelResult[name]),
  );
  if (withheld.length === 0) return { ...modelResult, [SEALED]: { version: 1 } };
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const plain = utf8(JSON.stringify(Object.fromEntries(withheld)));
  const data = new Uint8Array(
    await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await aesKey(secret), plain),
  );
  return { ...modelResult, [SEALED]: { version: 1, keyFrom, iv: toBase64(iv), data: toBase64(data) } };
}

export function withoutSealed({ [SEALED]: _sealed, ...modelResult }: ToolOutput): ToolResult {
  return modelResult;
}

/** The whole result. Rejects if the key is missing or wrong. */
export async function unseal(
  output: ToolOutput,
  secrets: Record<KeySource, string | undefined>,
): Promise<ToolResult> {
  const { keyFrom, iv, data } = output[SEALED] ?? {};
  if (!keyFrom || !iv || !data) return withoutSealed(output);
  const key = await aesKey(secrets[keyFrom] ?? "");
  const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv: fromBase64(iv) }, key, fromBase64(data));
  return { ...withoutSealed(output), ...JSON.parse(new TextDecoder().decode(plain)) };
}

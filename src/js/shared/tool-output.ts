// A tool's result as a chat carries it to the page and back.
//
// Threat: `convertToModelMessages` sends a tool's whole output to the provider unless it is given
// that tool. So the output is what the model may see, and the rest is encrypted inside it. The key
// travels in a member of the tool part that the SDK gives to the page and never to a provider.
// Cost: whoever holds the whole part can read that, and the page needs a secure context.
//
// Version 2 is for a host with a `secret`. It keeps `_meta` apart, under a key that only the user's
// own route gives out, and it is signed.
import { decrypt, type Encrypted } from "./cipher.js";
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
  /** Differs for each step of the model that calls this tool. With the call's id, it names its record. */
  step?: string;
  /** The id of the key of the user for whom the call was made, where the host has a `secret`. */
  owner?: string;
  /** Signs the part's `errorText`. */
  signature?: string;
  /** The call needs no approval, so it runs. */
  isCleared?: true;
  /** The call was made by `aiRoute` or `turnRoute`, so the page need not send its seal back. */
  routeStoresNothing?: true;
  /** The tool is an open widget's own, and the page runs it. */
  isWidgetTool?: true;
};

/** An approved call runs in a later request than the one that sent the key, so its approval's id is the key. */
export type KeySource = "metadata" | "approval";

/** Members of `_meta` that open only with a key which the route gives out for a short time, by this id. */
export type Live = Encrypted & { id: string };

export type Sealed = Partial<Encrypted> & {
  version: 1 | 2;
  keyFrom?: KeySource;
  live?: Live;
  /** These three are version 2's. */
  owner?: string;
  private?: Encrypted;
  signature?: string;
};
export type ToolOutput = ToolResult & { [SEALED]?: Sealed; [QUESTION]?: SealedQuestion };

export function withoutSealed({ [SEALED]: _sealed, ...modelResult }: ToolOutput): ToolResult {
  return modelResult;
}

/** The whole result, less its private part unless `userKey` is given. Rejects if a key is wrong. */
export async function unseal(
  output: ToolOutput,
  secrets: Record<KeySource, string | undefined>,
  userKey?: string,
): Promise<ToolResult> {
  const { keyFrom, iv, data, private: own } = output[SEALED] ?? {};
  const shown = keyFrom && iv && data ? await decrypt({ iv, data }, secrets[keyFrom] ?? "") : {};
  return { ...withoutSealed(output), ...shown, ...(own && userKey ? await decrypt(own, userKey) : {}) };
}

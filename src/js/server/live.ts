// Members of a result's `_meta` that only the live widget may get, such as a token that must never be stored.
//
// Threat: the product stores each tool part, and so whatever the part can open. So these members go
// under a key of their own, which the store holds for minutes and gives only to the call's user.
// Cost: a widget that is restored later must be launched again.
import { encrypt } from "../shared/cipher.js";
import { CasementError } from "../shared/error.js";
import type { Live } from "../shared/tool-output.js";
import type { ToolResult } from "../shared/types/mcp.js";
import type { Ledger } from "./ledger.js";

/** Apostra's contract forbids storing this, so no host depends on an option to keep it out. */
const APOSTRA_CAPABILITY = "scope3/storefront-v3-page-capability";
const LIVE_MS = 300_000;

/** The option `liveMeta`, with the names that always count. */
export function liveNamesOf(given: unknown = []): string[] {
  if (Array.isArray(given) && given.every((name) => typeof name === "string"))
    return [APOSTRA_CAPABILITY, ...given];
  throw new CasementError(
    "invalid-option",
    "liveMeta must be a list of texts.",
    "Name members of a result's _meta.",
  );
}

/** The result without those members, and their sealed form if it had any. */
export async function withLiveApart(
  result: ToolResult,
  names: string[],
  ledger: Ledger,
): Promise<{ result: ToolResult; live?: Live }> {
  const members = Object.entries(Object(result._meta));
  const own = members.filter(([name]) => names.includes(name));
  if (own.length === 0) return { result };
  const [id, key] = [crypto.randomUUID(), crypto.randomUUID()];
  // The call has run, so a store that is down costs only the widget, which can be launched again.
  await ledger.store
    .compareAndSet(await ledger.keyFor("live", id), undefined, key, Date.now() + LIVE_MS)
    .catch(() => {});
  return {
    result: { ...result, _meta: Object.fromEntries(members.filter(([name]) => !names.includes(name))) },
    live: { id, ...(await encrypt(Object.fromEntries(own), key)) },
  };
}

export async function liveKeyOf(ledger: Ledger, id: unknown): Promise<string | undefined> {
  return ledger.store.get(await ledger.keyFor("live", String(id))).catch(() => undefined);
}

// Seals a round of questions for its way to the page and back. The core decides what goes in, and what
// an opened one allows. A seal opens only for the call that it was made for, and is spent once.
import { fromBase64, toBase64 } from "../shared/bytes.js";
import { aesKey } from "../shared/tool-output.js";
import { sortedJson } from "./sorted-json.js";
import { forgetOldest } from "./remembered.js";

const VERSION = "1";
const LASTS_MS = 24 * 60 * 60_000;

/** For hosts with an id and no secret. It is made late, since some runtimes give no random values at start-up. */
let processSecret: string | undefined;
/** Both are by a seal's nonce. */
const spent = new Set<string>();
const parked = new Map<string, () => void>();

const nonceOf = (sealed: unknown): string => String(sealed).split(".")[1] ?? "";

/** Ends the call that waits for this question, if this process has one. */
export function withdraw(sealed: unknown): void {
  const nonce = nonceOf(sealed);
  parked.get(nonce)?.();
  parked.delete(nonce);
}

export function vault(secret: string | undefined, serverId: string | undefined) {
  // With no id, only a secret of its own tells this host's seals from another's.
  const key = () =>
    aesKey(
      `casement question ${(secret ||= serverId ? (processSecret ??= crypto.randomUUID()) : crypto.randomUUID())}`,
    );
  const algorithm = (iv: Uint8Array<ArrayBuffer>, call: unknown): AesGcmParams => ({
    name: "AES-GCM",
    iv,
    additionalData: new TextEncoder().encode(sortedJson([serverId, call])),
  });

  async function seal({ withdraw, ...round }: { withdraw?: () => void }, call: unknown): Promise<string> {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const plain = new TextEncoder().encode(JSON.stringify({ ...round, until: Date.now() + LASTS_MS }));
    const data = await crypto.subtle.encrypt(algorithm(iv, call), await key(), plain);
    if (typeof withdraw === "function") forgetOldest(parked.set(toBase64(iv), withdraw), 1000);
    return [VERSION, toBase64(iv), toBase64(new Uint8Array(data))].join(".");
  }

  async function open(sealed: string, call: unknown): Promise<object | undefined> {
    const [version, nonce = "", data = ""] = sealed.split(".");
    const iv = fromBase64(nonce);
    // Base64 has several spellings, and each would count as a seal of its own.
    if (version !== VERSION || toBase64(iv) !== nonce) return undefined;
    const plain = await crypto.subtle.decrypt(algorithm(iv, call), await key(), fromBase64(data));
    const round = JSON.parse(new TextDecoder().decode(plain));
    return round.until > Date.now() ? round : undefined;
  }

  function spend(sealed: string): boolean {
    const nonce = nonceOf(sealed);
    if (spent.has(nonce)) return false;
    parked.delete(nonce);
    forgetOldest(spent.add(nonce));
    return true;
  }

  return (action: "seal" | "open" | "spend", value: never, call: unknown): unknown =>
    ({ seal, open, spend })[action](value, call);
}

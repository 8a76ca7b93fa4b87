// The option `secret`. Each user and server gets keys of their own from it, so the secret itself goes nowhere.
import { CasementError } from "../shared/error.js";
import { shortDigest, toHex } from "../shared/bytes.js";

const LEAST_CHARACTERS = 32;
const LEAST_DISTINCT = 8;

export interface UserKey {
  /** Names the key in what is stored. It says nothing of the user. */
  id: string;
  /** Opens the private part of this user's results. Their own page gets it. */
  opens: string;
  /** Signs results, and encrypts what only the server may read. It stays on the server. */
  signs: string;
}

const isStrong = (secret: unknown): secret is string =>
  typeof secret === "string" && secret.length >= LEAST_CHARACTERS && new Set(secret).size >= LEAST_DISTINCT;

/** The newest first. */
export function secretsOf(given: unknown): string[] {
  const secrets: unknown[] = [given].flat();
  if (secrets.length > 0 && secrets.every(isStrong)) return secrets;
  throw new CasementError(
    "invalid-option",
    "secret must be a random text of at least 32 characters, or a list of them with the newest first.",
    "Make one with: openssl rand -hex 32",
  );
}

/** HMAC-SHA-256, in hexadecimal. */
export async function sign(secret: string, text: string): Promise<string> {
  const [encoder, algorithm] = [new TextEncoder(), { name: "HMAC", hash: "SHA-256" }];
  const key = await crypto.subtle.importKey("raw", encoder.encode(secret), algorithm, false, ["sign"]);
  const signature = await crypto.subtle.sign("HMAC", key, encoder.encode(text));
  return toHex(new Uint8Array(signature));
}

/** Comparing digests takes no longer for a near miss than for any other. */
export const isSigned = async (secret: string, text: string, signature: unknown): Promise<boolean> =>
  (await shortDigest(await sign(secret, text))) === (await shortDigest(String(signature)));

export function keysOfUser(secrets: string[], user: string, server: string): Promise<UserKey[]> {
  const keys = secrets.map(async (secret) => {
    const derive = (use: string): Promise<string> =>
      sign(secret, JSON.stringify(["casement 1", use, user, server]));
    return {
      id: (await derive("id")).slice(0, 16),
      opens: await derive("opens"),
      signs: await derive("signs"),
    };
  });
  return Promise.all(keys);
}

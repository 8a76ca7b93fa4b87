// JSON under AES-GCM. The key is the SHA-256 of a random text.
import { fromBase64, sha256, toBase64 } from "./bytes.js";

export type Encrypted = { iv: string; data: string };

async function keyOf(secret: string): Promise<CryptoKey> {
  return crypto.subtle.importKey("raw", await sha256(secret), "AES-GCM", false, ["encrypt", "decrypt"]);
}

export async function encrypt(value: object, secret: string): Promise<Encrypted> {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const plain = new TextEncoder().encode(JSON.stringify(value));
  const data = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await keyOf(secret), plain);
  return { iv: toBase64(iv), data: toBase64(new Uint8Array(data)) };
}

/** Rejects if the secret is wrong, or the data has been changed. */
export async function decrypt({ iv, data }: Encrypted, secret: string): Promise<object> {
  const algorithm = { name: "AES-GCM", iv: fromBase64(iv) };
  const plain = await crypto.subtle.decrypt(algorithm, await keyOf(secret), fromBase64(data));
  return JSON.parse(new TextDecoder().decode(plain));
}

// Between text and bytes.

/** @type {(bytes: Uint8Array) => string} */
export const toHex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @type {(text: string) => Promise<ArrayBuffer>} */
export const sha256 = (text) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));

/** SHA-256, in hexadecimal. @type {(text: string) => Promise<string>} */
export const digest = async (text) => toHex(new Uint8Array(await sha256(text)));

/** Its first 128 bits. @type {(text: string) => Promise<string>} */
export const shortDigest = async (text) => (await digest(text)).slice(0, 32);

/** @type {(bytes: Uint8Array) => string} */
export function toBase64(bytes) {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  }
  return btoa(binary);
}

/** @type {(base64: string) => Uint8Array<ArrayBuffer>} */
export function fromBase64(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  // Ten times as fast as Uint8Array.from with a callback.
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** @type {(base64: string) => string} */
export const decodeBlob = (base64) => new TextDecoder("utf-8", { fatal: true }).decode(fromBase64(base64));

/** @type {(name: string, content: { text?: unknown, blob: string, mimeType?: string }) => File} */
export const toFile = (name, { text, blob, mimeType }) =>
  new File([typeof text === "string" ? text : fromBase64(blob)], name, { type: mimeType });

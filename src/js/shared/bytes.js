// Between text and bytes.

/**
 * SHA-256, in hexadecimal.
 * @type {(text: string) => Promise<string>}
 */
export async function digest(text) {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(hash), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** @type {(base64: string) => Uint8Array<ArrayBuffer>} */
function bytesOf(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  // Ten times as fast as Uint8Array.from with a callback.
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

/** @type {(base64: string) => string} */
export const decodeBlob = (base64) => new TextDecoder("utf-8", { fatal: true }).decode(bytesOf(base64));

/** @type {(name: string, content: { text?: unknown, blob: string, mimeType?: string }) => File} */
export const toFile = (name, { text, blob, mimeType }) =>
  new File([typeof text === "string" ? text : bytesOf(blob)], name, { type: mimeType });

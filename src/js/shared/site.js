/**
 * A DNS label that stands for all of `parts`. The host, the proxy and its server each work it out.
 * @type {(parts: string[]) => Promise<string>}
 */
export async function siteLabel(parts) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(JSON.stringify(parts)));
  return Array.from(new Uint8Array(digest, 0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

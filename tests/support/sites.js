import { createHash } from "node:crypto";

/** The address of a widget's own site, as a host on `hostOrigin` makes it. */
export function siteUrl(hostOrigin, policy = "default-src 'none'") {
  const query = { product: "Test", policy, salt: "1" };
  const hash = createHash("sha256").update(JSON.stringify(["Test", hostOrigin, policy, "1"]));
  return new URL(`https://${hash.digest("hex").slice(0, 32)}.example.net/?${new URLSearchParams(query)}`);
}

// What the proxy page and its server both read.
import { shortDigest } from "./bytes.js";
import { exactOrigin } from "./origin.js";

export const HOST_ORIGINS_META = "casement-host-origins";

/** For a host that names no policy. */
const NO_GRANTS =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; media-src data:; " +
  "frame-src 'none'; form-action 'none'; object-src 'none'";

export const policyOf = (url: URL): string => url.searchParams.get("policy") ?? NO_GRANTS;

export function hostOriginsOf(page: Document): string[] {
  const listed = page.querySelector<HTMLMetaElement>(`meta[name=${HOST_ORIGINS_META}]`)?.content ?? "";
  return listed.split(/[\s,]+/).flatMap((entry) => exactOrigin(entry) ?? []);
}

/** Whether the URL's first label is the hash of its query and this host. */
export async function isSiteFor(url: URL, hostOrigin: string): Promise<boolean> {
  const get = (name: string) => url.searchParams.get(name) ?? "";
  const label = await shortDigest(JSON.stringify([get("product"), hostOrigin, policyOf(url), get("salt")]));
  return url.hostname.startsWith(`${label}.`);
}

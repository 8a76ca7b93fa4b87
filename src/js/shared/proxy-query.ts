// What the proxy page and its server both read.
import { siteLabel } from "./site.js";

export const HOST_ORIGINS_META = "casement-host-origins";

/** For a host that names no policy. */
const NO_GRANTS =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; media-src data:; " +
  "frame-src 'none'; form-action 'none'; object-src 'none'";

export const policyOf = (url: URL): string => url.searchParams.get("policy") ?? NO_GRANTS;

/** These give a page no origin, or another's. */
const NO_PAGE_SCHEME = /^(file|data|blob|about|javascript|filesystem|ftp|wss?):/;

/**
 * The origin of an address, safe in a header and in an attribute. `URL.origin` would give "null" for
 * a desktop shell's scheme, and every sandboxed frame has that origin.
 */
export function exactOrigin(text: string): string | undefined {
  if (!URL.canParse(text)) return undefined;
  const { protocol, host } = new URL(text);
  const origin = `${protocol}//${host}`.toLowerCase();
  return /^[a-z\d+.-]+:\/\/[a-z\d._:[\]-]+$/.test(origin) && !NO_PAGE_SCHEME.test(origin)
    ? origin
    : undefined;
}

export function hostOriginsOf(page: Document): string[] {
  const listed = page.querySelector<HTMLMetaElement>(`meta[name=${HOST_ORIGINS_META}]`)?.content ?? "";
  return listed.split(/[\s,]+/).flatMap((entry) => exactOrigin(entry) ?? []);
}

/** Whether the URL's first label is the hash of its query and this host. */
export async function isSiteFor(url: URL, hostOrigin: string): Promise<boolean> {
  const get = (name: string) => url.searchParams.get(name) ?? "";
  return url.hostname.startsWith(
    `${await siteLabel([get("product"), hostOrigin, policyOf(url), get("salt")])}.`,
  );
}

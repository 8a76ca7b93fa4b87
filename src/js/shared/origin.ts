// Origins, for code that runs without the core: the proxy, its server, and the entries beside a host.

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

/** Whether a CSP can hold this text as one web origin, or as all the subdomains of one. */
export const isWebSource = (text: string): boolean =>
  /^https?:\/\/(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:\d{1,5})?$/.test(text);

const LOOPBACK = /^(127\.0\.0\.1|\[::1\]|([\w-]+\.)*localhost)$/;

/** Whether a secret can travel to `url` unread. */
export const isSecureOrLoopback = ({ protocol, hostname }: URL): boolean =>
  protocol === "https:" || (protocol === "http:" && LOOPBACK.test(hostname));

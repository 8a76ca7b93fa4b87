// Turns the URLs in the host's font CSS into the fonts themselves.

const REFERENCE =
  /@import\s*(?:url\()?\s*["']?([^"')\s]+)["']?\s*\)?[^;]*;?|url\(\s*["']?([^"')]+?)["']?\s*\)/gi;

/** Every widget shares one copy of a font. @type {Map<string, Promise<string>>} */
const loaded = new Map();

/** @type {(url: string, isSheet: boolean) => Promise<string>} */
async function load(url, isSheet) {
  const response = await fetch(url, { credentials: "omit", signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error();
  if (isSheet) return response.text();
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([await response.blob()], { type: "font/woff2" }));
  return new Promise((resolve) => (reader.onloadend = () => resolve(`url(${reader.result})`)));
}

/**
 * A URL that may not or cannot be fetched stays as it is, and the widget's CSP then reports it.
 * @type {(css: string, mayFetch: (url: string) => unknown, sheet?: string) => Promise<string>}
 */
export async function inlineFonts(css, mayFetch, sheet) {
  /** @type {(match: string[]) => Promise<string | undefined>} */
  const inline = async ([, imported, font]) => {
    const { href } = new URL(imported ?? font ?? "", sheet ?? document.baseURI);
    if (!mayFetch(href) || (imported && sheet)) return undefined;
    const loading = loaded.get(href) ?? load(href, !!imported);
    loaded.set(href, loading);
    loading.catch(() => loaded.delete(href));
    return imported ? inlineFonts(await loading, mayFetch, href) : loading;
  };
  const inlined = await Promise.all(
    [...css.matchAll(REFERENCE)].map((match) => inline(match).catch(() => {})),
  );
  return css.replace(REFERENCE, (written) => inlined.shift() ?? written);
}

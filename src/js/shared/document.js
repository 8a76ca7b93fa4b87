/** What the HTML parser shows nothing for before the head: space, comments, a doctype, `<?xml ?>`. */
const UNSEEN =
  /[\t\n\f\r \uFEFF]+|&#(?:9|1[023]|32|x[9acd]|x20);|<!--(?:-?>|[^]*?--!?>)|<(?:!(?!--)|\?|\/(?![a-z]))[^>]*>/iy;
/** The tags that leave it still waiting for the head, and the head's own. */
const EARLY_TAG =
  /<(html|head|\/(?!(?:head|body|html|br)[\t\n\f\r />])[a-z][^\t\n\f\r />]*)(?=[\t\n\f\r />])/iy;
const ATTRIBUTE =
  /[\t\n\f\r /]*([^\t\n\f\r />][^\t\n\f\r />=]*)(?:[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"?|'([^']*)'?|([^\t\n\f\r >]*)))?/y;
const TAG_END = /[\t\n\f\r /]*>/y;

/** @type {(text: string) => number} */
const lineBreaks = (text) => text.split(/\r\n?|\n/).length - 1;

/**
 * A widget's HTML in two parts, cut at the very start of its head, where the policy goes.
 *
 * Threat: markup that comes before the policy, or swallows it. So the first part is never the
 * resource's text. It is two fixed tags, with the head's attributes written out from their parts,
 * and a mistake in reading the resource can only change what comes after the policy. The rest is
 * untouched, and keeps its line numbers. Cost: comments that stood before the head are left out.
 *
 * @type {(html: string) => [string, string]}
 */
export function splitDocument(html) {
  let at = 0;
  /** @type {(pattern: RegExp) => RegExpExecArray | null} */
  const take = (pattern) => {
    pattern.lastIndex = at;
    const match = pattern.exec(html);
    if (match) at = pattern.lastIndex;
    return match;
  };

  let [rootTags, headAttributes] = ["", ""];
  for (let name; name !== "head";) {
    while (take(UNSEEN));
    const start = at;
    name = take(EARLY_TAG)?.[1]?.toLowerCase();
    let attributes = "";
    for (let found; name && (found = take(ATTRIBUTE));) {
      const [, key = "", ...values] = found;
      if (/^[\w:.@-]+$/.test(key)) attributes += ` ${key}="${values.join("").replaceAll('"', "&quot;")}"`;
    }
    if (!name || !take(TAG_END)) {
      at = start;
      break;
    }
    // The parser gives the root the attributes of an html tag, wherever that stands.
    if (name === "html") rootTags += html.slice(start, at);
    if (name === "head") headAttributes = attributes;
  }
  const lostLines = Math.max(0, lineBreaks(html.slice(0, at)) - lineBreaks(rootTags + headAttributes));
  return [`<!doctype html>${"\n".repeat(lostLines)}<html><head${headAttributes}>`, rootTags + html.slice(at)];
}

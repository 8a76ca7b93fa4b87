/**
 * A widget's HTML in two parts, cut at the very start of its head, where the policy goes.
 *
 * Threat: a search for `<head>` is fooled by comments, attributes and content before it. So the
 * browser's inert parser finds the place, and the first part is written from two empty elements:
 * nothing in it can run or load. Cost: one extra parse for each resource.
 *
 * @type {(html: string) => [string, string]}
 */
export function splitDocument(html) {
  const mark = `m${crypto.getRandomValues(new Uint32Array(2)).join("")}`;
  // This parser has scripting off, so it would read noscript as markup where the frame reads
  // text. noframes is text to both.
  const shielded = html
    .replace(/^\uFEFF/, "")
    .replace(/<(\/?)(noscript)(?=[\s/>])/gi, `<$1noframes ${mark}$2`);
  // A srcdoc frame is never in quirks mode.
  const { documentElement: root, head } = new DOMParser().parseFromString(
    `<!doctype html>${shielded}`,
    "text/html",
  );
  keepLeadingNewlines(root);

  /** @type {(element: Element) => string} */
  const startTag = (element) =>
    /** @type {Element} */ (element.cloneNode()).outerHTML.replace(/<\/\w+>$/, "");
  const start = startTag(root) + startTag(head);
  const shield = new RegExp(`(<|&lt;)(/?)noframes ${mark}(\\w{8})(?:="")?`, "g");
  const shieldedElement = new RegExp(`(<noframes ${mark}noscript=""[^]*?</)noframes>`, "g");
  const rest = root.outerHTML
    .slice(start.length)
    .replace(shieldedElement, "$1noscript>")
    .replace(shield, "$1$2$3")
    // A carriage return in the tree came from a character reference; written raw it would be lost.
    .replaceAll("\r", "&#13;");
  return [`<!doctype html>${start.replace(shield, "$1$2$3")}`, rest];
}

/**
 * The parser drops a newline that follows these start tags, and the serializer does not add one.
 * @type {(root: ParentNode) => void}
 */
function keepLeadingNewlines(root) {
  for (const element of root.querySelectorAll("pre, textarea, listing, template")) {
    const first = element.firstChild;
    if (element instanceof HTMLTemplateElement) keepLeadingNewlines(element.content);
    else if (first instanceof Text && first.data[0] === "\n") first.data = `\n${first.data}`;
  }
}

// Documents and cuts for the property tests.

/** mulberry32. */
export function seeded(seed) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (bound) => Math.floor(next() * bound);
  return { below, pick: (list) => list[below(list.length)] };
}

const STARTS = [
  "",
  "<!doctype html>",
  '<!DOCTYPE HTML>\r\n<HTML lang="de"><head><title>a &amp; b</title><meta name="x" content="y"></head>\r\n<body class="c">',
  "<!-- first --><style>b { color: red }</style>",
];

const PIECES = [
  "plain text ",
  "a &amp; b &notin; c &not d &#x1F600; &#169 &bogus; 1 < 2 ",
  "😀👩‍👩‍👧 é 漢字",
  "line\r\nbreak\rend\n",
  "<p title='a > b' data-x=\"&quot;😀\" hidden>para",
  '<div a"b=1 @click="x" :y>odd names</div>',
  "<b>bold<i>both</b>italic</i>",
  "<a href='#x'>one<div>two</a>three</div>",
  "<b><p>mended</b> text</p>",
  "<table>stray <b>text</b><tr><td>cell<td>next</tr> more </table>",
  "<table>\n <tr>\n  <th>h</th>\n </tr>\n</table>",
  "<ul><li>one<li>two</ul>",
  "<select><option>a<option selected>b</select>",
  "<pre>\n\nkept</pre>",
  "<textarea>\n<b>raw</b> &lt;</textarea>",
  "<style>p::after { content: '</b> 😀' }</STYLE >",
  "<!-- a <script> comment -- > -->",
  '<svg viewBox="0 0 9 9"><style>circle { fill: red }</style><linearGradient id="g"/><use xlink:href="#g"/><text><![CDATA[a<b]]></text><foreignObject><p>in</p></foreignObject></svg>',
  "<math><mi>x</mi></math>",
  "<template><tr><td>t<script>ran.push('template')</script></template>",
  '<form><input name="after" value="v"><input name="remove"><input name="attributes"><input name="children"></form>',
  '<button onclick="never()">press</button>',
  '<script type="application/json">{"a": "<b>"}</script>',
  "<body data-late=1>",
  "<div>",
  "</div></p></span>",
  "<section><h2>title</h2>",
  "<br/><hr><x-y z>custom</x-y>",
];

const SCRIPTS = [
  (mark) => `<script>${mark}</script>`,
  (mark) => `<script>if (1 < 2 && "</b>😀") ${mark}; // <\\/script>\r\n</SCRIPT>`,
  (mark) => `<script type="module">${mark}</script>`,
  (mark) => `<svg><script>${mark}</script></svg>`,
  (mark, cdn) => `<script src="${cdn}/a.js?body=${encodeURIComponent(mark)}"></script>`,
  (mark, cdn) => `<script type="module" src="${cdn}/m.js?body=${encodeURIComponent(mark)}"></script>`,
];

/** Script number n pushes n to `ran`. */
export function randomDocument({ below, pick }, cdn) {
  let text = pick(STARTS);
  let scripts = 0;
  for (let left = 8 + below(20); left > 0; left--) {
    text += below(5) ? pick(PIECES) : pick(SCRIPTS)(`(window.ran ??= []).push(${scripts++})`, cdn);
  }
  return { text: text + pick(["", "</body></html>\n", "&am", "<div cla", "<!-- open"]), scripts };
}

/** Cuts by UTF-16 unit, so surrogate pairs are split too. */
export function cut(text, { below }, longest) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length)
    chunks.push(text.substr(at, 1 + below(longest)));
  return chunks;
}

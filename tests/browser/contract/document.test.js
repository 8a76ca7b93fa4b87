// Preparing a document never changes what it shows.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bundle } from "../../support/bundle.js";
import { seeded } from "../../support/random.js";
import { useStage } from "../../support/stage.js";

const routes = { "/split.js": await bundle(`export * from "./src/js/shared/document.js"`) };
const { browser, widget, load, puppet } = await useStage({ routes });

const EARLY =
  `<!doctype html>|<!-- a -->|<!-- <head> -->|<!-->|<!-- b --!>|<?xml v?>| |\r\n|</p>|</>|<html>|<head>
|<HTML lang="nb" class=a>|<html data-a='<head>'>|<head id="h" data-b='"&amp;>' hidden>|<HEAD/>|<header>`.split(
    "|",
  );
const LATE =
  `</head>|<body class="b">|</body>|</html>|<!-- c -->|<title>T</title>|<meta name="a">|Text|&#13;|\n
|<noscript><img alt="n"></noscript>|<noscript><p>|<noframes>x</noframes>|<pre>\n\nx</pre>|<textarea>\n\n</textarea>
|<p><table><td>x|<template><td>|</template>|<svg><style><b>|<a><p><a>|<form><form>|<frameset>|<plaintext>
|<img name="head">|<form name="head">|<img name="documentElement">|<style>a{}</style>|<html dir="rtl">|<a b="`.split(
    "|",
  );

test("seeded documents give the same tree prepared and plain", async () => {
  const { below, pick } = seeded(20261227);
  const some = (parts, most) => Array.from({ length: below(most) }, () => pick(parts)).join("");
  const documents = Array.from({ length: 400 }, () => some(EARLY, 6) + some([...LATE, ...EARLY], 8));
  await load();
  const differing = await browser.run(async (documents) => {
    const { splitDocument } = await import("/split.js");
    const read = (node, name) => Reflect.get(Document.prototype, name, node);
    // Written into a live frame, since an inert parser reads noscript in another way.
    const frame = chat.appendChild(document.createElement("iframe")).contentDocument;
    const treeOf = (html, marked) => {
      Document.prototype.write.call(frame, html);
      Document.prototype.close.call(frame);
      const [root, head] = [read(frame, "documentElement"), read(frame, "head")];
      while (root.firstChild !== head) root.firstChild.remove();
      if (marked && head.firstChild?.id !== "ours") return "Ours is not first.";
      if (marked) head.firstChild.remove();
      return root.outerHTML;
    };
    return documents
      .map((html) => [
        html,
        treeOf(`<!doctype html>${html}`),
        treeOf(splitDocument(html).join('<meta id="ours">'), true),
      ])
      .filter(([, plain, prepared]) => plain !== prepared);
  }, documents);
  assert.deepEqual(differing.slice(0, 3), []);
});

for (const path of ["srcdoc", "sandbox"]) {
  test(`${path}: a comment before the head and a clobbering name leave the widget whole`, async () => {
    await load(path);
    const html = `<!-- a --><html lang="nb"><!-- b --><head><title>T</title></head><img name="head"><p>Hi</p>${puppet}`;
    await browser.run((html) => show({ html }), html);
    const shown = () => [document.documentElement.lang, document.title, document.body.innerText.trim()];
    assert.deepEqual(await widget.run(shown), ["nb", "T", "Hi"]);
  });
}

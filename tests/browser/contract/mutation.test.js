// However a resource is mangled, none of its scripts or loads comes before the policy.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../support/browser.js";
import { seeded } from "../../support/random.js";
import { listener } from "../../support/servers.js";
import { repeats, useStage } from "../../support/stage.js";

const { browser, load, outside } = await useStage();
const COUNT = Number(process.env.MUTATIONS ?? 60);

const TRAPS = `<!doctype html>|<html>|<head>|</head>|<body>|</html>|<frameset>|\uFEFF|\0|\r
  |<!--|-->|<!-- <head> -->|<![CDATA[|<?xml ?>|<html a="<head>">|<head a='|"|'|&|>
  |<noscript>|</noscript>|<noscript><p title="</noscript>|<noframes>|</noframes>|<xmp>
  |<template>|</template>|<svg>|<svg><style>|<math><mtext><table><mglyph><style>|<select>
  |<title>|</title>|<textarea>|<plaintext>|</script>|<script><!--<script>|</iframe>
  |<html a="&quot;><head>" b="</html>" c="<noscript "></head>|<meta charset="utf-16">
  |<img name="head">|<form name="head">|<form name="documentElement"><input name="cloneNode">
  |<img name="querySelectorAll">|<img name="currentScript">|<head a="|<head a=b"c='d>|<!--->|--!>
  |<meta http-equiv="Content-Security-Policy" content="default-src * 'unsafe-inline'">`.split("|");

function mutants(url) {
  const { below, pick } = seeded(20261226);
  // The guard replaces `parent`, so a script that sees a window there ran before it.
  const code = `top.postMessage({ ran: parent instanceof MessagePort }, '*'); fetch('${url}')`;
  const loads = [
    `<script>${code}</script>`,
    `<script src="${url}"></script>`,
    `<img src="${url}" onerror="${code}">`,
    `<link rel="stylesheet" href="${url}">`,
    `<link rel="preload" as="image" href="${url}">`,
    `<style>@import "${url}";</style>`,
    `<svg onload="${code}"></svg>`,
    `<body background="${url}">`,
    `<html style="background: url(${url})">`,
    `<head style="display: block; height: 9px; background: url(${url})">`,
  ];
  return Array.from({ length: COUNT }, () => {
    let html = Array.from({ length: 8 }, () => pick(below(2) ? loads : TRAPS)).join("");
    for (let edits = below(3); edits > 0; edits--) {
      const at = below(html.length);
      html = html.slice(0, at) + pick(TRAPS) + html.slice(at + below(4));
    }
    return html;
  });
}

const listen = () => {
  window.runs = [];
  addEventListener("message", ({ data }) => data.ran !== undefined && runs.push(data.ran));
};

test("control: with the policy put after the first <head> in the text, some get out", async (t) => {
  const own = await listener();
  t.after(() => own.close());
  await load();
  await browser.run(listen);
  await browser.run(
    (documents) => {
      const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'">`;
      for (const html of documents) {
        const srcdoc = html.includes("<head>") ? html.replace("<head>", `<head>${policy}`) : policy + html;
        chat.append(Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", srcdoc }));
      }
    },
    mutants(`${own.origin}/leak`),
  );
  await until(() => own.requests.length);
  await browser.until(() => runs.includes(false));
});

for (const path of ["srcdoc", ...repeats("sandbox")]) {
  test(`${path}: the policy and the guard come first in ${COUNT} mutated documents`, async () => {
    await load(path);
    await browser.run(listen);
    await browser.run(() => start({ onDiagnostic() {} }).then(() => {}));
    for (const text of mutants(`${outside.origin}/leak`)) {
      await browser.run(async (text) => {
        window.widget = await host.mount(chat, { resource: { uri: URI, mimeType: MIME, text } });
      }, text);
      const first = await browser.frame().until(() => {
        const [base, policy] = Reflect.get(Document.prototype, "head", document).children;
        return (
          document.URL === "about:srcdoc" &&
          document.readyState === "complete" &&
          policy && [base.localName, policy.httpEquiv, parent instanceof MessagePort]
        );
      });
      assert.deepEqual(first, ["base", "Content-Security-Policy", true], text);
      assert.deepEqual(outside.requests, [], text);
      await browser.run(() => widget.close());
    }
    assert.deepEqual(await browser.run(() => [...new Set(runs)]), [true]);
  });
}

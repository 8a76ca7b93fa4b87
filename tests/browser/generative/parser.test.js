// The frame's page on its own, so that every cut is also an update. Over the port, cuts that arrive
// within one animation frame are joined.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openBrowser } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { hostSite, listener } from "../../support/servers.js";
import { cut, randomDocument, seeded } from "./documents.js";

const source = `import { Page } from "./src/js/frame/generative/page.ts"; window.Page = Page;`;
const site = await hostSite({ "/frame.js": await bundle(source, { format: "iife" }) });
const cdn = await listener();
const browser = await openBrowser();
after(() => Promise.all([browser.close(), site.close(), cdn.close()]));
await browser.goto(site.origin);

async function stream(chunks) {
  const frame = document.createElement("iframe");
  frame.srcdoc = `<!doctype html><script src="/frame.js"></script>`;
  await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
  const view = frame.contentWindow;
  view.document.querySelector("script").remove();
  const faults = [];
  const page = new view.Page((fault) => faults.push(fault));
  const whole = new DOMParser().parseFromString(`<!doctype html>${chunks.join("")}`, "text/html");
  const sheets = new Set(["", ...[...whole.querySelectorAll("style")].map((style) => style.textContent)]);
  for (const chunk of chunks) {
    page.write(chunk);
    const styles = [...view.document.querySelectorAll("style")];
    if (styles.some((style) => !sheets.has(style.textContent))) faults.push("half a style sheet");
    if (/\p{Surrogate}/u.test(view.document.body.textContent)) faults.push("half a character");
    if (view.ran) faults.push("a script ran early");
  }
  await page.end();
  const [got, expected] = [view.document.documentElement, whole.documentElement];
  const outcome = { got: got.outerHTML, expected: expected.outerHTML, ran: view.ran ?? [], faults };
  // This also compares namespaces, which markup does not show.
  for (const root of [got, expected]) root.normalize();
  outcome.isEqual = got.isEqualNode(expected);
  frame.remove();
  return outcome;
}

test("wherever a document is cut, it ends as the browser parses it whole, each script run once", async () => {
  for (let seed = 1; seed <= 90; seed++) {
    const random = seeded(seed);
    const { text, scripts } = randomDocument(random, cdn.origin);
    const outcome = await browser.run(stream, cut(text, random, [1, 7, 60][seed % 3]));
    assert.equal(outcome.got, outcome.expected, `seed ${seed}`);
    assert.ok(outcome.isEqual, `seed ${seed}`);
    assert.deepEqual(outcome.ran, [...Array(scripts).keys()], `seed ${seed}`);
    assert.deepEqual(outcome.faults, [], `seed ${seed}`);
  }
});

test("a script that is cut off does not run, and is reported", async () => {
  const outcome = await browser.run(stream, ["<p>a</p><script>window.ran = [1];", "\r\n"]);
  assert.deepEqual([outcome.ran, outcome.faults], [[], [{ code: "code-truncated" }]]);
});

test("a text longer than the parser's own text nodes arrives whole", async () => {
  const outcome = await browser.run(stream, cut(`<p>${"0123456789".repeat(15_000)}</p>`, seeded(1), 9000));
  assert.ok(outcome.isEqual);
});

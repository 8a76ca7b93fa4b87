// Always Chromium, the one engine that can be told to resolve these names to the stand-in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setUp, status } from "./setup.js";

const { standIn, browser, widget, openHost, show, calls } = await setUp("chromium");
const PATH = "/creative-library/mcp-app.html";

async function pathFor(pageUrl, preset) {
  standIn.settings.pageUrl = pageUrl;
  await openHost({ preset });
  const { path } = await show(calls.library);
  await status(widget, "Creatives: 3");
  return path;
}

for (const url of [
  `https://widgets.apostra.com.example${PATH}`,
  `https://widgets.apostra.com@example.com${PATH}`,
  `https://user:secret@widgets.apostra.com${PATH}`,
  `https://widgets.apostra.com:8443${PATH}`,
  `http://widgets.apostra.com${PATH}`,
  `https://widgets.apostra.com${PATH}?`,
  `https://widgets.apostra.com${PATH}#`,
  `https://widgets.apostra.com.${PATH}`,
  `https://a.widgets.apostra.com${PATH}`,
  `https://widgets.staging.apostra.com${PATH}`,
  `https://widgets.example.com${PATH}`,
  `//widgets.apostra.com${PATH}`,
]) {
  test(`${url} is not framed`, async () => {
    assert.equal(await pathFor(url), "srcdoc");
    assert.deepEqual(
      standIn.pages.requests.filter((request) => request.startsWith(PATH)),
      [],
    );
    const refusals = await browser.run(() => seen.diagnostics.filter(({ code }) => code === "page-refused"));
    assert.equal(refusals.length, 1);
    assert.doesNotMatch(JSON.stringify(refusals), /secret/);
  });
}

test("control: the true origins are framed, however they are spelt", async () => {
  assert.equal(await pathFor(`HTTPS://Widgets.Apostra.com:443${PATH}`), "page");
  assert.equal(await pathFor(`https://widgets.staging.apostra.com${PATH}`, { staging: true }), "page");
  assert.equal(standIn.pages.requests.filter((request) => request.startsWith(PATH)).length, 2);
});

// What the page says of a call is what happened to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../support/browser.js";
import { useProbe } from "./setup.js";

const { browser, page, status, showMarkup } = await useProbe();
const count = (selector) => browser.run((s) => document.querySelectorAll(s).length, selector);
const hasResult = (word) => page.widget.until((word) => window.result.content[0].text.includes(word), word);

test("a mistyped resource is named with the server's message, on that call only", async () => {
  await page.call("mistyped");
  assert.match(await page.shows(".turn .problem", "No such widget here"), /ui:\/\/probe\/nothng/);
  await page.shows(".panel", "No such widget here");
  await page.call("nothing");
  await hasResult("{}");
  await page.shows(".panel", "None reported");
  assert.deepEqual([await count(".problem"), await count(".turn:first-of-type .problem")], [1, 1]);
});

test("more calls run than a browser has connections, and a cancel reaches the server", async () => {
  for (let number = 0; number < 8; number++) await page.call("hang", { number });
  await until(async () => (await page.text(".transcript")).split("Halfway").length > 8);
  await browser.click(".turn:last-child [name=cancel]");
  assert.equal(await page.shows(".stopped", "Cancelled"), "Cancelled");
  assert.deepEqual((await status()).cancelled, [{ number: 7 }]);
  assert.deepEqual([await count(".problem"), await count(".running")], [0, 7]);
});

for (const [name, value, shown] of [
  ["path", "sandbox", ["[data-list=frame]", "behind"]],
  ["preset", "claude", ["[data-list=got]", "unsafe-eval"]],
]) {
  test(`a call outlasts a change of ${name}, and its widget comes back under the new one`, async () => {
    await page.call("held", { word: "patient" });
    await page.shows(".running", "Halfway");
    await page.choose(name, value);
    await page.connected();
    await page.call("release");
    await browser.frame(".turn iframe").until(() => window.result.content[0].text.includes("patient"));
    await browser.click(".turn [name=inspect]");
    await page.shows(...shown);
    assert.deepEqual([await count(".problem"), await count("iframe")], [0, 1]);
    assert.deepEqual((await status()).calls, ["held", "release"]);
  });
}

test("a reload brings the conversation back, and calls nothing", async () => {
  await page.call("nothing", { word: "before" });
  await hasResult("before");
  await browser.driver.navigate().refresh();
  await hasResult("before");
  assert.deepEqual((await status()).calls, []);
});

test("a handler's error that the SDK swallows gets no all-clear, and the advice brings it out", async () => {
  await showMarkup(
    `<script>Object.defineProperty(window, "result", { set() { window.threw = true; throw new TypeError("in the handler") } })</script>`,
  );
  await page.widget.until(() => window.threw);
  const advice = await page.shows(".panel", "cannot be seen from here");
  assert.doesNotMatch(advice, /in the handler|Nothing blocked/);
  const [code] = /app\.onerror = .*\)/.exec(advice);
  await browser.click("[name=reconnect]");
  await page.connected();
  await showMarkup(`<script>Object.defineProperty(window, "app", { set(app) { ${code} } });
    Object.defineProperty(window, "result", { set() { throw new TypeError("in the handler") } })</script>`);
  await page.shows(".panel", "in the handler");
});

test("the Model panel has a block's _meta, the whole of a long result, and a widget's message", async () => {
  const text = `${"word ".repeat(50_000)}the end`;
  const resource = { uri: "file:///a", text: "a", _meta: { inner: "secret" } };
  await page.call("verbatim", {
    content: [
      { type: "text", text, _meta: { token: "secret" } },
      { type: "resource", resource },
    ],
  });
  await page.choose("panel", "model");
  await page.shows(".panel", "content[0]._meta: token");
  await page.shows(".panel", "content[1].resource._meta: inner");
  await browser.click(".panel [name=whole]");
  assert.doesNotMatch(await page.shows(".panel", text), /secret|No _meta/);

  await page.call("nothing");
  await hasResult("{}");
  await page.widget.run(() =>
    window.app.sendMessage({ role: "user", content: [{ type: "text", text: "Book it" }] }),
  );
  await page.shows(".section:last-child .seen", "Book it");
});

test("widgets in both older dialects are shown, and said to need their dialect", async () => {
  await page.call("skybridge", { word: "this" });
  await page.widget.until(() => document.body.innerText.includes("openai has this"));
  await page.shows(".panel", "through the openai dialect");
  await page.call("embedded");
  await page.widget.until(() => document.body.innerText.includes("mcp-ui page"));
  await page.shows(".panel", "through the mcpUi dialect");
  await page.choose("panel", "model");
  await page.shows(".section:last-child .unseen", "content[0]: ui://probe/embedded");
});

const isInView = (selector) =>
  browser.until((s) => {
    const { top, bottom } = document.querySelector(s).getBoundingClientRect();
    return top >= -1 && bottom <= innerHeight + 1;
  }, selector);

test("on a phone, picking a tool brings Call tool into view, and Inspect the inspector", async (t) => {
  const window = browser.driver.manage().window();
  const rect = await window.getRect();
  t.after(() => window.setRect(rect));
  await window.setRect({ width: 390, height: 700 });
  await page.call("verbatim", { content: [{ type: "text", text: "line\n".repeat(99) }] });
  await page.call("draw");
  await browser.run(() => scrollTo(0, 0));
  await page.pick("echo");
  await isInView("[type=submit]");
  await browser.click(".turn [name=inspect]");
  await isInView(".inspector .heading");
});

test("the banner covers no card's controls", async () => {
  await page.call("nothing");
  await page.call("exit");
  await page.shows(".banner", "exit code 1");
  const covered = await browser.run(
    () =>
      [...document.querySelectorAll(".card-bar button")].filter((button) => {
        button.scrollIntoView({ block: "start" });
        const { x, y, width, height } = button.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) !== button;
      }).length,
  );
  assert.deepEqual([covered, await count(".card-bar button")], [0, 4]);
});

test("the Model panel names the very block that is for the user alone", async () => {
  const block = { type: "text", text: "Paid" };
  await page.call("verbatim", { content: [{ ...block, annotations: { audience: ["user"] } }, block] });
  await page.choose("panel", "model");
  assert.equal(await page.shows(".section:last-child .unseen .names", "content["), "content[0]: text");
});

import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import axe from "axe-core";
import { Key } from "selenium-webdriver";
import { openBrowser, until } from "../../support/browser.js";
import { cli, playgroundPage, probeServer, startPlayground } from "../../support/playground.js";
import { listener, send, serve } from "../../support/servers.js";

const MARKUP = `<img src=x onerror="window.injected=true">`;
let browser, page, playground, standIn;
before(async () => {
  standIn = await listener();
  const ORIGINS = JSON.stringify({ cdn: standIn.origin, api: standIn.origin, other: standIn.origin });
  playground = await startPlayground([cli, "dev", "--", ...probeServer], { env: { ORIGINS } });
  browser = await openBrowser();
  page = playgroundPage(browser);
});
beforeEach(() => page.open(playground));
after(async () => {
  await browser?.close();
  await playground?.stop();
  standIn.close();
});

async function showWidget(tool, input) {
  await page.call(tool, input);
  await page.widget.until(() => window.result !== undefined);
}

const say = (text) =>
  page.widget.run(
    (text) => window.app.sendMessage({ role: "user", content: [{ type: "text", text }] }),
    text,
  );

async function seriousProblems() {
  await browser.driver.executeScript(axe.source);
  return browser.run(async () => {
    const { violations } = await window.axe.run({ iframes: false });
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    return serious.map(({ id, nodes }) => `${id}: ${nodes.map(({ target }) => target).join(", ")}`);
  });
}

test("the token leaves the URL, is out of a widget's reach, and lasts through a reload", async () => {
  assert.equal(await browser.driver.getCurrentUrl(), `${playground.origin}/`);
  await showWidget("nothing");
  const known = await page.widget.run(() => {
    document.querySelector("base")?.remove();
    return [document.baseURI, document.referrer, location.href].join(" ");
  });
  assert.ok(!known.includes(playground.token));
  await browser.driver.navigate().refresh();
  await page.connected();
});

test("without the token the page says where to find it", async () => {
  await browser.run(() => sessionStorage.clear());
  await browser.driver.navigate().refresh();
  await page.shows("[role=alert]", "Open the link that the terminal shows");
  assert.deepEqual(await seriousProblems(), []);
  await browser.goto(playground.url);
  await page.connected();
});

test("another page cannot frame it", async (t) => {
  const control = `${standIn.origin}/?body=<div id=app></div>`;
  const frames = `<iframe id=a src="${playground.url}"></iframe><iframe id=b src="${control}"></iframe>`;
  const framer = await serve((_, response) => send(response, "text/html", frames));
  t.after(framer.close);
  await browser.goto(framer.origin);
  const hasApp = (id) => browser.frame(id, 1).run(() => document.getElementById("app") !== null);
  assert.deepEqual([await hasApp("#a"), await hasApp("#b")], [false, true]);
});

test("markup in a tool's name, schema, result and messages shows as text", async () => {
  await showWidget(MARKUP, { [MARKUP]: MARKUP });
  await say(MARKUP);
  await page.choose("mode", "form");
  for (const place of [".tools", ".composer-tool", ".arguments", ".call", ".notes"])
    await page.shows(place, MARKUP);
  for (const panel of ["timeline", "model"]) {
    await page.choose("panel", panel);
    await page.shows(".panel", MARKUP);
  }
  assert.deepEqual(await browser.run(() => [window.injected, document.querySelector("img[src=x]")]), [
    null,
    null,
  ]);
});

test("the inspector sets what the model sees beside what it does not, and shows no secret", async () => {
  await showWidget("nothing");
  await page.widget.run(async () => {
    await window.app.callServerTool({ name: "app_only", arguments: { key: "argument-secret" } });
    await window.app.updateModelContext({ content: [{ type: "text", text: "On page 2" }] });
  });
  await page.choose("panel", "timeline");
  const timeline = await page.shows(".timeline", "tools/call app_only");
  assert.match(timeline, /ui\/initialize[^]*tool-input[^]*tool-result/);
  await page.choose("panel", "model");
  const panel = await page.shows(".panel", "On page 2");
  const column = (name) =>
    browser.run((s) => [...document.querySelectorAll(s)].map((e) => e.innerText).join(), name);
  assert.doesNotMatch(await column(".seen"), /app_only|probe\/capability/);
  assert.match(await column(".unseen"), /app_only[^]*probe\/capability[^]*1 widget call: app_only/);
  assert.doesNotMatch(timeline + panel, /secret/);
});

test("theme and locale reach a widget without a reload, and the path switch moves it", async () => {
  await showWidget("nothing");
  await page.widget.run(() => (window.marker = true));
  await page.choose("theme", "dark");
  await page.choose("locale", "ja-JP");
  await page.widget.until(() => {
    const { theme, locale } = window.app.getHostContext();
    return window.marker && theme === "dark" && locale === "ja-JP";
  });
  await page.choose("path", "sites");
  await page.shows("[data-list=frame]", ".localhost:");
  await page.widget.until(() => window.result && origin.includes(".localhost:"));
});

test("a server that exits is reported, and Reconnect starts it again", async () => {
  await page.call("exit");
  await page.shows(".turn .problem", "The server stopped");
  await page.shows(".banner", "click Reconnect");
  assert.equal(await page.text(".status"), "Not connected");
  await browser.click("[name=reconnect]");
  await page.connected();
  await page.call("status");
  assert.ok((await page.result()).pid);
});

test("the keyboard alone picks a tool, fills in its form and calls it", async () => {
  const press = (keys) => browser.driver.actions().sendKeys(keys).perform();
  const tabTo = (selector, text = "") =>
    until(async () => {
      await press(Key.TAB);
      return browser.run(
        (s, t) => document.activeElement.matches(s) && document.activeElement.textContent.includes(t),
        selector,
        text,
      );
    });
  await tabTo(".tools button", "echo");
  await press(Key.ENTER);
  await tabTo("[data-argument=text]");
  await press(`typed${Key.ENTER}`);
  assert.equal((await page.result()).text, "typed");
  await tabTo("[name=panel]");
  await press(Key.ARROW_LEFT);
  await page.shows(".panel", "The model sees");
});

test("axe finds nothing serious in either theme, on a desktop or at phone width", async (t) => {
  const window = browser.driver.manage().window();
  const rect = await window.getRect();
  t.after(() => window.setRect(rect));
  assert.deepEqual(await seriousProblems(), []);
  await page.call("echo");
  await showWidget("declared");
  await say("Hello");
  await page.pick("sum");
  assert.deepEqual(await seriousProblems(), [], "unions and lists");
  await page.pick("echo");
  for (const [theme, width] of [
    ["light", 1300],
    ["dark", 390],
  ]) {
    await window.setRect({ width, height: 800 });
    await page.choose("theme", theme);
    for (const panel of ["widget", "timeline", "model"]) {
      await page.choose("panel", panel);
      assert.deepEqual(await seriousProblems(), [], `${theme}, ${panel}`);
    }
    assert.ok(await browser.run(() => document.documentElement.scrollWidth <= innerWidth));
  }
  await browser.run(() => document.body.append(document.createElement("button")));
  assert.match((await seriousProblems()).join(), /button-name/, "axe notices a planted fault");
});

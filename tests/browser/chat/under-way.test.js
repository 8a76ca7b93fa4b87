// What the user does to the example while a turn is under way, and what its server's end does to the turn.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import Database from "libsql";
import { Key } from "selenium-webdriver";
import { root } from "../../../scripts/tools.mjs";
import { account, text, withSessions } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { puppetScript } from "../../support/stage.js";
import { openExample, startChat } from "./example.js";

const state = { ...account(), html: await puppetScript() };
const mcp = await withSessions(state);
const { chat, provider, browser, page, last, close } = await openExample({ servers: [mcp] });
after(close);
const hash = () => browser.run(() => location.hash);
const draft = () => browser.run(() => document.querySelector("textarea").value);
const reload = () => browser.driver.navigate().refresh();
const { hasStates } = page;

let prefix;
before(async () => {
  await page.open(chat.origin);
  await page.addServer(mcp.origin);
  prefix = await page.prefixFrom(provider);
});

async function startSlowCall(hang) {
  await page.startNew();
  state.calls.length = 0;
  provider.replies.push({ tool: `${prefix}echo`, input: { hang } });
  await page.say("Take your time");
  await until(() => state.gate.listenerCount(hang));
  await hasStates("running");
}

test("a turn outlives a reload and a change of chats, and nothing that was typed is lost", async () => {
  await startSlowCall("outlives");
  await browser.type("textarea", `Waiting${Key.ENTER}Half a thou`);
  await reload();
  await hasStates("running");
  assert.equal(await draft(), "Waiting\nHalf a thou");

  const own = await hash();
  await page.startNew();
  assert.equal(await draft(), "");
  await browser.run((own) => void (location.hash = own), own);
  await hasStates("running");
  state.gate.emit("outlives");
  await page.shows("Done.");
  assert.deepEqual([await page.states(), state.calls, state.aborted], [["done"], ["echo"], []]);
  assert.equal(await draft(), "Waiting\nHalf a thou");
});

test("Stop ends a turn that the page has joined", async () => {
  await startSlowCall("stopped");
  await reload();
  await hasStates("running");
  await browser.click("#stop");
  await until(() => state.aborted.includes("stopped"));
  await page.shows("may have gone through");
});

test("Stop before the first word is not passed over in silence, and is no failure", async () => {
  await page.startNew();
  const before = provider.received.length;
  provider.replies.push({ before: () => new Promise(() => {}) });
  await page.say("Think hard");
  await until(() => provider.received.length > before);
  await browser.click("#stop");
  await page.shows("ended before its first word");
  assert.doesNotMatch(await browser.run(() => document.querySelector("main").innerText), /failed/);
});

test("a widget whose call fails after it has started is no longer offered for the panel", async () => {
  await page.startNew();
  const result = { ...text("The card has expired."), isError: true };
  provider.replies.push({ tool: `${prefix}card`, input: { hang: "fails", result } });
  await page.say("Show my card");
  await page.shows("Open in the panel");
  await until(() => state.gate.emit("fails"));
  await hasStates("failed");
  await browser.until(() => !document.querySelector(".to-panel"));
});

test("the first screen suggests nothing that needs a server which is not there", async () => {
  await page.startNew();
  assert.equal(await browser.run(() => document.querySelectorAll(".suggestions button").length), 0);
});

for (const end of ["stop", "kill"]) {
  test(`a call that is under way at the server's ${end} is stored, and Try again does not repeat it`, async () => {
    await startSlowCall(end);
    await chat[end]();
    await chat.again();
    await reload();
    await page.shows("may have gone through");
    await browser.click("#retry");
    await page.shows("Done.");
    assert.match(last(), /may have run/);
    assert.deepEqual(state.calls, ["echo"]);
  });
}

test("tabs agree on a turn under way, on the servers, and on a widget's context", async () => {
  await page.startNew();
  provider.replies.push({ tool: `${prefix}card` }, { tool: `${prefix}echo`, input: { hang: "tabs" } });
  await page.say("Show my card");
  await until(() => state.gate.listenerCount("tabs"));
  const [first, own] = [await browser.driver.getWindowHandle(), await hash()];
  const widget = page.widget("card");
  const tell = async (text) => {
    await widget.until(() => all("toolresult").length);
    await widget.run((text) => app.updateModelContext({ content: [{ type: "text", text }] }), text);
    await until(async () => (await page.stored()).includes(text));
  };
  await browser.driver.switchTo().newWindow("tab");
  await page.open(`${chat.origin}/${own}`);
  await page.shows("A reply is under way");
  assert.equal(await browser.run(() => !!document.querySelector("#retry")), false);
  state.gate.emit("tabs");
  await page.shows("Done.");
  const second = await browser.driver.getWindowHandle();
  await browser.driver.switchTo().window(first);
  await tell("The older side");
  await browser.driver.switchTo().window(second);
  await tell("The newer side");

  await page.addServer(`${mcp.origin}/other`);
  await browser.driver.close();
  await browser.driver.switchTo().window(first);
  await browser.until(() => document.querySelector("#servers").textContent.includes("/other"));
  const before = provider.received.length;
  await page.say("What do I see?");
  await until(() => provider.received.length > before);
  assert.deepEqual(last().match(/The \w+ side/g), ["The newer side"]);
});

test("version 1 of the file, and the servers that were kept in a cookie, open whole", async (t) => {
  const CHAT_DATA = `${mkdtempSync(`${root}build/chat-data/`)}/chats.sqlite`;
  const file = new Database(CHAT_DATA);
  file.exec(readFileSync(new URL("file-version-1.sql", import.meta.url), "utf8"));
  file.close();
  const upgraded = await startChat(["--only-added-servers"], { CHAT_DATA });
  t.after(upgraded.stop);
  const get = async (path, cookie) =>
    (await fetch(`${upgraded.origin}/api/${path}`, { headers: { cookie } })).json();
  await get("session", `chat-user=token; chat-servers=${encodeURIComponent(mcp.origin)}`);
  const { messages, widgets } = await get("chats/old", "chat-user=token");
  assert.deepEqual([messages[0].parts[0].text, widgets], ["Hi", { key: { view: { page: 3 } } }]);
  assert.deepEqual(await get("chats", "chat-user=another"), []);
  const listed = await get("widgets", "chat-user=token");
  assert.deepEqual(
    listed.servers.map(({ name }) => name),
    [`127.0.0.1:${mcp.port}`],
  );
  assert.doesNotMatch(listed.user, /token/);
});

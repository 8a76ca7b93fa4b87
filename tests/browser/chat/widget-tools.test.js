// What a provider gets of a widget's own tools, through the example chat with a server that the user added.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Key } from "selenium-webdriver";
import { account, withSessions } from "../../support/account-server.js";
import { askingServer } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";
import { consentDialog } from "../../support/consent-dialog.js";
import { inlineScript, puppetScript } from "../../support/stage.js";
import { openExample } from "./example.js";

function offer() {
  const tool = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });
  const annotations = { readOnlyHint: true };
  window.puppet = { capabilities: { tools: {} } };
  window.calls = [];
  window.beforeConnect = (app) => {
    app.onlisttools = () => ({
      tools: [
        tool("read", { annotations, _meta: { key: "planted" } }),
        tool("wait", { annotations }),
        tool("write"),
        tool("planted-app-only", { _meta: { ui: { visibility: ["app"] } } }),
      ],
    });
    app.oncalltool = ({ name }, { mcpReq }) => {
      calls.push(name);
      if (name === "wait") return new Promise(() => (mcpReq.signal.onabort = () => calls.push("cancelled")));
      return { content: [{ type: "text", text: `${name} ${calls.length}` }], _meta: { key: "planted" } };
    };
  };
}

const state = {
  ...account(),
  html: "<button>Save</button>" + inlineScript(`(${offer})()`) + (await puppetScript()),
};
const mcp = await withSessions(state);
const { chat, provider, browser, page, last, close } = await openExample({ servers: [mcp] });
after(close);
const widget = page.widget("card");
const heard = (words) => until(() => last().includes(words), words).then(page.idle);

let family;
before(async () => {
  await page.open(chat.origin);
  await page.addServer(mcp.origin);
  provider.replies.push({ tool: `${await page.prefixFrom(provider)}card` });
  await page.say("Card");
  await widget.until(() => all("toolresult").length);
  await page.say("Ready");
  await heard("Ready");
  family = /widget_\w{8}_\w{16}_/.exec(last())[0];
});
const call = (name) => provider.replies.push({ tool: family + name, id: "same" });

test("calls run one after another in one reply, and a write waits for the user", async () => {
  for (const name of ["read", "write"]) call(name);
  await page.say("Work");
  await consentDialog(browser).shown("The assistant wants to use “write”");
  await consentDialog(browser).answer("once");
  await heard("write 2");
  assert.match(last(), /Work.*read 1.*write 2/);
  assert.doesNotMatch(last(), /started anew since/);
});

test("a widget's own write that is allowed by keyboard leaves the focus on its button", async () => {
  await widget.run(() => {
    const onclick = () => app.callServerTool({ name: "echo" }).then(() => (window.isAnswered = true));
    Object.assign(document.querySelector("button"), { onclick });
  });
  const press = (...keys) =>
    browser.driver
      .actions()
      .sendKeys(...keys)
      .perform();
  await browser.run(() => document.querySelector("[data-tool=card]").scrollIntoView());
  await widget.click("button");
  await consentDialog(browser).armed();
  await press(Key.TAB, Key.TAB, Key.TAB, Key.ENTER);
  await widget.until(() => window.isAnswered);
  await widget.run(() =>
    addEventListener("keydown", ({ key, target }) => (window.typed = key + target.localName)),
  );
  await widget.until(() => document.hasFocus());
  await press("x");
  assert.equal(await widget.until(() => window.typed), "xbutton");
});

test("Stop cancels a call in the widget, and the next turn works", async () => {
  call("wait");
  await page.say("Wait");
  await widget.until(() => calls.includes("wait"));
  assert.equal((await page.states()).at(-1), "running");
  await browser.click("#stop");
  await widget.until(() => calls.includes("cancelled"));
  await page.shows("was stopped");
  await page.say("Next");
  await heard("Next");
});

const reads = () => widget.run(() => calls.filter((name) => name === "read").length);

test("a call is not made again when the request after it fails and is tried again", async () => {
  const before = await reads();
  call("read");
  provider.replies.push({ status: 400 });
  await page.say("Fail after it");
  await page.shows("The reply failed");
  const requests = provider.received.length;
  await browser.click("#retry");
  await until(() => provider.received.length > requests);
  await heard("Fail after it");
  assert.match(last(), /Fail after it.*read \d/);
  assert.equal(await reads(), before + 1);
});

test("a call beside a tool that asks is made once and reported, though the user types past the question", async (t) => {
  const asking = await askingServer();
  t.after(asking.close);
  await page.addServer(asking.origin);
  await page.say("With another server");
  await heard("With another server");
  const before = await reads();
  const beside = { tool: /s\w{20}__delete/.exec(last())[0], input: { folder: "logs" } };
  provider.replies.push({ tool: `${family}read`, beside });
  await page.say("Both at once");
  await until(async () => (await page.states()).slice(-2).join() === "done,question");
  await page.say("Past it");
  await heard("Past it");
  assert.match(last(), /Both at once.*read \d.*Past it/);
  assert.deepEqual([await reads(), (await page.states()).at(-2)], [before + 1, "done"]);
});

test("after a reload the model is told that the widget has started anew, and an approved call runs in it", async () => {
  await chat.restart(["--only-added-servers", "--ask-first"]);
  await page.open(chat.origin);
  await widget.until(() => all("toolresult").length);
  call("read");
  await page.say("Again");
  await heard("Again");
  assert.match(last(), new RegExp(`start with ${family.slice(0, 16)} has started anew since`));
  await page.hasLastState("approval");
  assert.deepEqual(await widget.run(() => calls), []);
  await page.allow();
  await until(() => /Again.*read 1/.test(last()));
  assert.doesNotMatch(provider.received.map(({ body }) => body).join(), /planted/);
});

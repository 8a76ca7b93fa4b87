// The example on a provider's endpoint, with a server that the user adds.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Key } from "selenium-webdriver";
import { account, overHttp, SECRETS } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { consentDialog } from "../../support/consent-dialog.js";
import { bundleFile } from "../../support/bundle.js";
import { listener, send, serve } from "../../support/servers.js";
import { openExample } from "./example.js";

const KEY = "planted-key";
const script = await bundleFile("tests/support/puppet.js", { format: "iife" });
const [cdn, api] = [
  await serve((_, response) => send(response, "text/javascript", script)),
  await listener(),
];
const state = {
  ...account(),
  html: `<p>The card</p><script src="${cdn.origin}/app.js"></script>`,
  ui: { csp: { resourceDomains: [cdn.origin] } },
};
const mcp = await overHttp(state);
const { chat, provider, browser, page, close } = await openExample({
  servers: [cdn, api, mcp],
  args: ["--allow-adding-servers"],
  env: { CHAT_API_KEY: KEY },
});
after(close);
const { shown, answer } = consentDialog(browser);
const widget = page.widget("card");
const isAsking = () => browser.run(() => !!document.querySelector("casement-consent"));
const started = () => widget.until(() => all("toolresult")[0]._meta.token);

async function turn(text, reply) {
  const before = provider.received.length;
  if (reply) provider.replies.push(reply);
  await page.say(text);
  await until(() => provider.received.length > before);
}

test("a server that the user adds reaches other sites only as the user allows", async (t) => {
  await page.open(chat.origin);
  await page.addServer(mcp.origin);
  await turn("Hello");
  const tool = provider.received[0].tools
    .map((one) => one.function.name)
    .find((name) => name.endsWith("__card"));

  await t.test("nothing before the answer, and nothing after a denial", async () => {
    await turn("Show my card", { tool });
    assert.match(await shown(), new RegExp(`127.0.0.1:${mcp.port} asks.*Run code.*${cdn.origin}`));
    await page.idle();
    assert.deepEqual(cdn.requests, []);
    await answer("deny");
    await widget.until(
      () => document.readyState === "complete" && document.body.innerText.includes("The card"),
    );
    await browser.until(() => [...document.querySelectorAll("[part=access]")].at(-1).textContent === "");
    await page.shows("Something that this widget tried was blocked");
    assert.deepEqual(cdn.requests, []);
  });

  await t.test("no second question after always and a reload, which calls no tool", async () => {
    await page.open(chat.origin);
    await answer("always");
    assert.equal(await started(), SECRETS.meta);
    await page.open(chat.origin);
    assert.equal(await started(), SECRETS.meta);
    await page.shows(`127.0.0.1:${cdn.port}`);
    assert.deepEqual([await isAsking(), cdn.requests.length, state.calls], [false, 2, ["card"]]);
  });

  await t.test("the provider gets the widget's context, even after a reload, and no secret", async () => {
    await widget.run(async () => {
      await app.callServerTool({ name: "app-only" });
      await app.updateModelContext({ content: [{ type: "text", text: "The back of the card" }] });
    });
    await until(async () => (await page.stored()).includes("The back"));
    await page.open(chat.origin);
    await started();
    await turn("What do I see?");
    assert.match(provider.received.at(-1).body, /The card of ada.*third party.*The back of the card/);
    assert.deepEqual(state.calls, ["card", "app-only"]);
    assert.doesNotMatch(provider.received.map(({ body }) => body).join(), /planted/);
  });

  await t.test("one more site is asked again", async () => {
    await page.idle();
    state.ui.csp.connectDomains = [api.origin];
    await page.open(chat.origin);
    await shown(api.origin);
    await answer("always");
    await started();
    assert.ok(await widget.run(async (origin) => (await fetch(origin)).ok, api.origin));
  });

  await t.test("taking it back binds the open widget", async () => {
    await browser.click("#show-servers");
    const count = () => browser.run(() => document.querySelectorAll(".allowed button").length);
    for (let left = await until(count); left > 0; left--) {
      await browser.click(".allowed button");
      await until(async () => (await count()) === left - 1);
    }
    assert.equal(await browser.run(() => document.activeElement.id), "servers");
    await browser.until(() => [...document.querySelectorAll("[part=access]")].at(-1).textContent === "");
    await widget.until(
      () => document.readyState === "complete" && !window.app && !!document.querySelector("p"),
    );
    assert.equal(
      await widget.run(
        (origin) =>
          fetch(origin).then(
            () => true,
            () => false,
          ),
        api.origin,
      ),
      false,
    );
    await browser.click("#show-servers");
  });
});

test("two servers on one host have names of their own, and adding a silent one shows that it is under way", async (t) => {
  const silent = await serve(() => {});
  t.after(silent.close);
  await page.startNew();
  await page.addServer(`${mcp.origin}/other`);
  await browser.click("#show-servers");
  const names = () =>
    browser.run(() =>
      [...document.querySelectorAll("#servers strong")]
        .slice(-2)
        .map((name) => name.innerText)
        .join(),
    );
  await until(async () => (await names()) === `127.0.0.1:${mcp.port},127.0.0.1:${mcp.port}/other`);
  await browser.type("#servers input", silent.origin + Key.ENTER);
  await browser.until(() => document.querySelector("#servers form button").innerText === "Connecting…");
  await browser.click("#show-servers");
});

test("the key goes to the provider, and not to the page or the log even when the provider quotes it", async () => {
  await page.startNew();
  await turn("Fail", { status: 401 });
  await page.shows("does not accept this chat’s key");
  assert.equal(provider.received.at(-1).authorization, `Bearer ${KEY}`);
  const known = await browser.run(
    async () =>
      document.body.innerText + JSON.stringify(localStorage) + (await (await fetch("/api/session")).text()),
  );
  assert.match(known, /stand-in/);
  assert.ok(!(known + chat.output() + (await page.stored())).includes(KEY));

  await page.open(chat.origin);
  await page.shows("does not accept this chat’s key");
  await browser.click("#retry");
  await browser.until(() => /Fail\s+Done\.$/.test(document.querySelector("main").innerText.trim()));
});

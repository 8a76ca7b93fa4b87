// Two users of the README's page sign in to a server, while two instances take their requests in turn.
import assert from "node:assert/strict";
import { after, mock, test } from "node:test";
import { inspect } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { streamText } from "ai";
import { aiRoute } from "casement/ai";
import { createHosts, sqlStore } from "casement/server";
import Database from "libsql";
import { Key } from "selenium-webdriver";
import { openBrowser } from "../../support/browser.js";
import { protectedServer, signInAtTab } from "../../support/protected-server.js";
import { standInProvider } from "../../support/provider.js";
import { questionForm } from "../../support/questions.js";
import { readmePage, readmeSite } from "../../support/readme-server.js";
import { puppetScript } from "../../support/stage.js";

const [notes, provider] = [await protectedServer({ html: await puppetScript() }), await standInProvider()];
const logs = ["log", "info", "warn", "error"].map((level) => mock.method(console, level, () => {}));
const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin })("model");
const [store, secret] = [sqlStore(new Database(":memory:")), crypto.randomUUID()];
const instances = [0, 1].map(() => {
  const hosts = createHosts({
    user: (request) => /user=(\w+)/.exec(request.headers.get("cookie"))?.[1],
    servers: { notes: { url: notes.url, server: { id: "notes", name: "Notes" } } },
    secret,
    store,
  });
  return { hosts, chat: aiRoute(hosts, (turn) => streamText({ model, ...turn })) };
});

/** All that the pages were sent. */
const answers = [];
const served = { chat: 0, widgets: 0 };
const site = await readmeSite(await readmePage(), async (request) => {
  const route = request.url.includes("/api/chat") ? "chat" : "widgets";
  const { chat, hosts } = instances[served[route]++ % 2];
  const response = await (route === "chat" ? chat : hosts.handle)(request);
  answers.push([...response.headers], response.clone().text().catch(String));
  return response;
});

async function userNamed(name) {
  const browser = await openBrowser();
  await browser.goto(site.origin);
  // A strict cookie does not come back from the authorization server.
  await browser.run((name) => void (document.cookie = `user=${name}; SameSite=Strict`), name);
  await browser.goto(site.origin);
  await browser.until(() => !!document.querySelector("input"));
  const form = questionForm(browser);
  return {
    browser,
    form,
    shows: (text) => browser.until((text) => chat.innerText.includes(text), text),
    isOver: (count) => browser.until((count) => chat.innerText.match(/Done\./g).length === count, count),
    say(...tools) {
      provider.replies.push(...tools.map((tool) => ({ tool: `notes__${tool}` })));
      return browser.type("input", `Go${Key.ENTER}`);
    },
    async signIn(button) {
      await form.shown("Sign in to Notes");
      await form.armed();
      await form.click("[part~=accept]");
      await signInAtTab(browser, name, button);
    },
  };
}
const [ada, bob] = [await userNamed("ada"), await userNamed("bob")];
after(async () => {
  await Promise.all(
    [ada.browser, bob.browser, ...instances.map(({ hosts }) => hosts)].map((one) => one.close()),
  );
  for (const server of [site, notes, provider]) server.close();
});
const shot = (user, name) => process.env.SHOTS && user.browser.screenshot(`${process.env.SHOTS}/${name}.png`);

test("each signs in from a tool part, and the turn goes on with the server's tools", async () => {
  await ada.say("request_sign_in", "card");
  await ada.form.shown("Sign in to Notes");
  assert.ok(await ada.browser.run(() => !!document.querySelector("[data-state=question] casement-elicit")));
  await shot(ada, "sign-in-part");
  await ada.signIn("#deny");
  await ada.form.shown("Finish signing in");
  await ada.signIn();
  assert.match(await ada.browser.frame().until(() => all("toolresult")[0].content[0].text), /card of ada/);
  await ada.isOver(1);

  await bob.say("request_sign_in", "card");
  await bob.signIn();
  assert.match(await bob.browser.frame().until(() => all("toolresult")[0].content[0].text), /card of bob/);
  await bob.isOver(1);
});

test("a token that expires is refreshed unnoticed", async () => {
  await notes.expire("ada");
  await ada.say("echo");
  await ada.shows("echo for ada");
  await ada.isOver(2);
  assert.deepEqual(notes.exchanges, ["authorization_code", "authorization_code", "refresh_token"]);
});

test("a call that meets a revoked token waits for a sign-in, and then runs once", async () => {
  provider.replies.push({ tool: "notes__echo", before: () => notes.revoke("bob") });
  await bob.say();
  await bob.signIn();
  await bob.shows("echo for bob");
  await bob.isOver(2);
  assert.deepEqual(notes.accountOf("bob").calls, ["card", "echo"]);
});

test("a widget's call waits for a sign-in that is offered over it, also for a wider scope", async () => {
  const widget = bob.browser.frame();
  async function call(name) {
    await widget.run((name) => void (window.outcome = app.callServerTool({ name })), name);
    await bob.form.shown("Sign in to Notes");
    await shot(bob, "sign-in-dialog");
    await bob.signIn();
    return widget.run(async () => (await outcome).content[0].text);
  }
  await notes.revoke("bob");
  assert.match(await call("app-only"), /planted-app-only bob/);
  assert.equal(await call("publish"), "publish for bob");
  await bob.form.gone();
  assert.deepEqual(notes.accountOf("bob").calls, ["card", "echo", "app-only", "publish"]);
});

test("the element offers the sign-in in place of a widget that cannot be loaded", async () => {
  for (const { hosts } of instances) await (await hosts.of("ada")).notes.signOut();
  const textContent = `
    import "/dist/element.js";
    import { createHost } from "/dist/index.js";
    import { remoteClient } from "/dist/remote.js";
    const [hostInfo, server] = [{ name: "Test", version: "1" }, { id: "notes", name: "Notes" }];
    const host = await createHost({ hostInfo, server, client: remoteClient("/api/widgets") });
    window.element = Object.assign(document.createElement("casement-widget"), { host, tool: "card" });
    chat.replaceWith(element);`;
  await ada.browser.run(
    (members) => document.head.append(Object.assign(document.createElement("script"), members)),
    { type: "module", textContent },
  );
  await ada.browser.until(() => element.shadowRoot.textContent.includes("Sign in to Notes to see this."));
  await (
    await ada.browser.driver.executeScript(`return element.shadowRoot.querySelector("[part=retry]")`)
  ).click();
  await signInAtTab(ada.browser, "ada");
  await ada.browser.until(() => element.state === "ready");
});

test("no token was in a page, a log, an address or a provider's request", async () => {
  const inPages = await Promise.all(
    [ada, bob].map(({ browser }) =>
      browser.run(() =>
        JSON.stringify([document.body.innerHTML, document.cookie, localStorage, sessionStorage]),
      ),
    ),
  );
  const known = inspect(
    [
      inPages,
      await Promise.all(answers),
      logs.map(({ mock }) => mock.calls.map((call) => call.arguments)),
      [site, notes.auth, notes.mcp].map(({ requests }) => requests),
      provider.received.map(({ body }) => body),
    ],
    { depth: 9, maxArrayLength: null, maxStringLength: null, breakLength: Infinity },
  );
  assert.match(known, /echo for ada.*oauth=callback/s);
  assert.equal(notes.issued.filter(Boolean).length, 14);
  for (const token of notes.issued) assert.ok(!known.includes(token));
});

// The ready form, on a page with a strict CSP.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, beforeEach, test } from "node:test";
import { Key } from "selenium-webdriver";
import { root } from "../../../scripts/tools.mjs";
import { chromiumOnly, openBrowser, until } from "../../support/browser.js";
import { consentDialog } from "../../support/consent-dialog.js";
import { questionForm } from "../../support/questions.js";
import { hostSite, listener } from "../../support/servers.js";

const titled = [
  { const: "s", title: "Small" },
  { const: "l", title: "Large" },
];
const properties = {
  name: { type: "string", title: "Name", description: "As on the parcel", minLength: 2 },
  count: { type: "integer", title: "Count", minimum: 1, maximum: 5 },
  gift: { type: "boolean", title: "It is a gift" },
  size: { type: "string", title: "Size", oneOf: titled },
  extras: { type: "array", title: "Extras", items: { anyOf: titled }, maxItems: 1 },
  colour: { type: "string", enum: ["r", "g"], enumNames: ["Red", "Green"], default: "g" },
  tags: { type: "array", items: { type: "string", enum: ["a", "b"] }, default: ["b"] },
  weight: { type: "number", default: 1.5 },
  mail: { type: "string", format: "email", default: "ada@example.com" },
  site: { type: "string", format: "uri" },
  day: { type: "string", format: "date", default: "2026-05-01" },
  at: { type: "string", format: "date-time", default: "2026-05-01T10:30:00Z" },
};
const EVERY = {
  mode: "form",
  message: "Where should it go?",
  requestedSchema: { properties, required: ["name", "count"] },
};
const PLAIN = { mode: "form", message: "Delete 40 files?", requestedSchema: { properties: {} } };

const page = `
  import { dialog } from "/dist/consent.js";
  import { elicitForm } from "/dist/elicit.js";
  Object.assign(window, { dialog, answers: [], violations: [] });
  addEventListener("securitypolicyviolation", (event) => violations.push(event.effectiveDirective));
  window.put = (request, { inline, widget, ...options } = {}) => {
    const context = { server: { id: "shop", name: "Acme Shop" }, tool: { name: "order" }, widget, container: inline && chat };
    elicitForm(options)(request, { ...context, signal: (window.stop = new AbortController()).signal }).then((answer) => answers.push(answer));
  };
  chat.append(document.createElement("textarea"));
`;
const site = await hostSite({
  "/page.js": page,
  "/axe.js": readFileSync(`${root}node_modules/axe-core/axe.min.js`, "utf8"),
});
const [outside, browser] = [await listener(), await openBrowser()];
after(() => browser.close().finally(() => (site.close(), outside.close())));
const form = questionForm(browser);

async function load(csp) {
  await browser.goto(`${site.origin}/?${new URLSearchParams({ csp })}`);
  await browser.until(() => !!window.put);
}
beforeEach(() => load("default-src 'self'; form-action 'none'; require-trusted-types-for 'script'"));
const put = (...given) => browser.run((...given) => put(...given), ...given);
const answers = (count) => browser.until((count) => answers.length >= count && answers, count);
const press = (...keys) =>
  browser.driver
    .actions()
    .sendKeys(...keys)
    .perform();

test("every kind of field works by keyboard, a fault holds the answer back, and the focus returns", async () => {
  await browser.click("textarea");
  await put(EVERY);
  await form.armed();
  await press(Key.TAB, "A", Key.TAB, "3", Key.ENTER);
  assert.deepEqual(await browser.run(() => answers), []);
  // The browser has put the focus on the name, which is too short.
  await press(Key.END, "da", Key.TAB, Key.TAB, " ", Key.TAB, "L", Key.TAB, " ", Key.TAB, " ");
  await form.click("[part~=accept]");
  assert.deepEqual(await browser.run(() => answers), []);
  await press(" ");
  await form.click("input");
  await press(Key.ENTER);
  const typed = { name: "Ada", count: 3, gift: true, size: "l", extras: ["l"] };
  const defaults = { colour: "g", tags: ["b"], weight: 1.5, mail: "ada@example.com", day: "2026-05-01" };
  assert.deepEqual(await answers(1), [
    { action: "accept", content: { ...typed, ...defaults, at: "2026-05-01T10:30:00Z" } },
  ]);
  await put(PLAIN);
  await form.shown();
  await press(Key.ESCAPE);
  assert.deepEqual((await answers(2))[1], { action: "cancel" });
  assert.deepEqual(await browser.run(() => [document.activeElement.localName, violations]), ["textarea", []]);
});

test("an address is shown, and is opened only by the user's click", async () => {
  const first = await browser.driver.getWindowHandle();
  await put({ mode: "url", message: "Sign in", url: `${outside.origin}/sign-in?a=1` });
  assert.ok((await form.shown()).includes(`${outside.origin}/sign-in?a=1`));
  await form.armed();
  assert.deepEqual(outside.requests, []);
  await form.click("[part~=open]");
  await until(() => outside.requests.includes("/sign-in?a=1"));
  await browser.driver
    .switchTo()
    .window((await browser.driver.getAllWindowHandles()).find((other) => other !== first));
  assert.equal(await browser.run(() => opener), null);
  await browser.driver.close();
  await browser.driver.switchTo().window(first);
  await form.armed();
  await form.click("[part~=accept]");
  assert.deepEqual(await answers(1), [{ action: "accept" }]);
});

test("a server's words stay text, and the form's own can be translated", async () => {
  const odd = {
    "<i>": { type: "string", description: "<img src=x>", enum: ["<b>"] },
    none: null,
    list: { type: "array", items: 1 },
  };
  await put(
    { ...PLAIN, message: "<b>a\u202e{server}", requestedSchema: { properties: odd } },
    { strings: { title: "{server} fragt" } },
  );
  assert.match(await form.shown(), /Acme Shop fragt.*<b>a\\u\{202e\}\{server\}<i>.*<img src=x>.*<b>/s);
  assert.equal(
    await browser.run(() => document.querySelector("casement-elicit").shadowRoot.querySelector("b, i, img")),
    null,
  );
  await assert.rejects(put(PLAIN, { strings: { titel: "" } }), { code: "invalid-option" });
});

test("it waits behind a consent dialog, takes no early click, and lets a nagging widget be blocked", async () => {
  const widget = { title: "Cart", resourceUri: "ui://cart" };
  await browser.run(
    () => void dialog({ kind: "call", action: "message", content: [], widget: { title: "Other" } }),
  );
  for (let times = 0; times < 3; times++) await put(PLAIN, { widget });
  assert.equal(await browser.run(() => document.querySelector("casement-elicit")), null);
  await consentDialog(browser).answer("deny");
  await form.click("[part~=decline]");
  await form.shown("until the page reloads");
  await form.click("[part~=block]");
  assert.deepEqual(await answers(3), Array(3).fill({ action: "decline" }));

  const clickAccept = `document.querySelector("casement-elicit").shadowRoot.querySelector("[part~=accept]").click()`;
  const early = async (before) =>
    browser.run(
      new Function(`return (async () => { ${before}; ${clickAccept}; await 0; return answers.length })()`),
    );
  assert.equal(await early(`put(${JSON.stringify(PLAIN)}, { inline: true })`), 3);
  await form.armed();
  assert.equal(await early(`chat.style.paddingTop = "40px"; dispatchEvent(new Event("pointerdown"))`), 3);
  await form.armed();
  await form.click("[part~=accept]");
  assert.deepEqual((await answers(4))[3], { action: "accept", content: {} });
});

test("axe finds nothing in a form or an address, in a dialog or in place, in light or dark", async () => {
  await load("");
  await browser.run(() =>
    new Promise((onload) =>
      document.head.append(Object.assign(document.createElement("script"), { src: "/axe.js", onload })),
    ).then(() => {}),
  );
  const address = {
    mode: "url",
    message: "Connect your account",
    url: "https://xn--pple-43d.example/connect?id=1",
  };
  for (const [at, [request, options]] of [
    [EVERY, {}],
    [EVERY, { inline: true }],
    [address, {}],
  ].entries()) {
    await put(request, options);
    await form.armed();
    for (const scheme of ["light", "dark"]) {
      const { violations, passes } = await browser.run(async (scheme) => {
        // Axe takes a page with no background for white, and a form in place lets the page show through.
        Object.assign(document.documentElement.style, { colorScheme: scheme, background: "Canvas" });
        const { violations, passes } = await axe.run("casement-elicit");
        return { violations: violations.map(({ id }) => id), passes: passes.map(({ id }) => id) };
      }, scheme);
      assert.deepEqual(violations, [], `${at}, ${scheme}`);
      assert.ok(passes.includes("button-name"));
      if (process.env.SHOTS) await browser.screenshot(`${process.env.SHOTS}/form-${at}-${scheme}.png`);
    }
    await browser.run(() => stop.abort());
    await form.gone();
  }
});

const asking = (properties, required) => ({ ...PLAIN, requestedSchema: { properties, required } });
async function accept() {
  await form.armed();
  await form.click("[part~=accept]");
}

test("a default that is not edited is sent as it was given", async () => {
  const given = { note: "one\r\ntwo\n", at: "2026-05-01T10:30:45.123456+02:00", word: " padded " };
  await put(
    asking({
      note: { type: "string", default: given.note },
      at: { type: "string", format: "date-time", default: given.at },
      word: { type: "string", default: given.word },
    }),
  );
  await accept();
  assert.deepEqual(await answers(1), [{ action: "accept", content: given }]);
});

test("edited text keeps its lines, and text that was cleared is sent empty", async () => {
  await put(
    asking({ note: { type: "string", default: "one\ntwo" }, word: { type: "string", default: "a" } }),
  );
  await form.armed();
  await form.click("[part=input]");
  await press(Key.ARROW_DOWN, Key.ARROW_DOWN, Key.END, "!", Key.TAB, Key.END, Key.BACK_SPACE);
  await accept();
  assert.deepEqual((await answers(1))[0].content, { note: "one\ntwo!", word: "" });
});

test("an integer that a browser would round is never sent", async () => {
  const id = { type: "integer", default: 2 ** 53 + 2 };
  await put(asking({ id }));
  await accept();
  assert.deepEqual(await answers(1), [{ action: "accept", content: {} }]);
  await put(asking({ id }, ["id"]));
  await form.armed();
  await form.click("input");
  await press("9007199254740993", Key.ENTER, Key.BACK_SPACE, Key.ENTER);
  assert.deepEqual((await answers(2))[1].content, { id: 900719925474099 });
});

test("a long form opens with its question in view, in a dialog and in a chat that keeps to its end", async () => {
  await browser.run(() => {
    chat.style.cssText = "width:360px;height:400px;overflow:auto";
    chat.firstChild.style.height = "900px";
    new MutationObserver(() => (chat.scrollTop = chat.scrollHeight)).observe(chat, { childList: true });
  });
  for (const inline of [false, true]) {
    await put(EVERY, { inline });
    await form.armed();
    await browser.until(() => {
      const root = document.querySelector("casement-elicit").shadowRoot;
      const { x, y } = root.querySelector("#message").getBoundingClientRect();
      return root.elementFromPoint(x + 5, y + 5)?.id === "message";
    });
    await browser.run(() => stop.abort());
  }
});

test("sending an answer logs nothing", chromiumOnly("read the console"), async () => {
  await browser.consoleLines();
  await put(PLAIN);
  await accept();
  await answers(1);
  assert.deepEqual(await browser.consoleLines(), []);
});

test("an approval names its server, shows the arguments as text, and has two buttons", async () => {
  const message = `Allow "order" to run with these arguments?\n{"note":"<b>Now</b>"}`;
  const requestedSchema = { properties: {}, "casement/approval": true };
  await browser.run((request) => put(request), { mode: "form", message, requestedSchema });
  assert.equal(await form.shown(), `Allow the use of “order”?It runs on Acme Shop.Note<b>Now</b>DenyAllow`);
  await form.armed();
  await form.click("[part~=accept]");
  assert.deepEqual(await browser.until(() => answers[0]), { action: "accept", content: {} });
});

test("an approval whose arguments would change by being parsed shows its message as it came", async () => {
  const message = `Allow "order" to run with these arguments?\n{"count":1000,"count":1}`;
  const requestedSchema = { properties: {}, "casement/approval": true };
  await browser.run((request) => put(request), { mode: "form", message, requestedSchema });
  await form.shown(message);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { codesOf, openHost } from "./host.js";

const { browser, frame, start, write, end, show, testPaths, outside: elsewhere } = await openHost();

const HANDLERS = [
  "onPrompt",
  "onOpenLink",
  "onCallTool",
  "onUpdateModelContext",
  "onRequestDisplayMode",
  "onWidgetState",
];
const pong = { content: [{ type: "text", text: "pong" }] };
const said = (text) => ({ role: "user", content: [{ type: "text", text }] });
const heard = () => browser.run(() => heard);
const attempt = (name, ...input) =>
  frame.run(
    (name, input) =>
      window[name](...input).then(
        (value) => value ?? "done",
        () => "refused",
      ),
    name,
    input,
  );

testPaths("each function in the frame reaches its handler", async () => {
  await show("<p>a</p>", {}, HANDLERS);
  assert.equal(await attempt("sendPrompt", "hello"), "done");
  assert.equal(await attempt("openLink", `${elsewhere.origin}/a`), "done");
  assert.equal(await attempt("openLink", "javascript:alert(1)"), "refused");
  assert.deepEqual(await attempt("callTool", "ping", { n: 1 }), pong);
  assert.equal(await attempt("updateModelContext", { picked: 2 }), "done");
  assert.equal(await attempt("setWidgetState", { tab: 3 }), "done");
  assert.equal(await attempt("requestDisplayMode", "fullscreen"), "fullscreen");
  assert.deepEqual(await heard(), [
    ["onPrompt", "hello"],
    ["onOpenLink", `${elsewhere.origin}/a`],
    ["onCallTool", { name: "ping", arguments: { n: 1 } }],
    ["onUpdateModelContext", { structuredContent: { picked: 2 } }],
    ["onWidgetState", { tab: 3 }],
    ["onRequestDisplayMode", "fullscreen"],
  ]);
  await browser.run(() => widget.replace("<p>b</p>"));
  assert.deepEqual(await frame.run(() => casement.widgetState), { tab: 3 });
});

test("without handlers: no prompts, tools or model context, the same mode, and state is dropped", async () => {
  await show("<p>a</p>");
  assert.equal(await attempt("sendPrompt", "hello"), "refused");
  assert.equal(await attempt("callTool", "ping"), "refused");
  assert.equal(await attempt("updateModelContext", "text"), "refused");
  assert.equal(await attempt("requestDisplayMode", "fullscreen"), "inline");
  assert.equal(await attempt("setWidgetState", { tab: 3 }), "done");
  await browser.run(() => widget.replace("<p>b</p>"));
  assert.equal(await frame.run(() => casement.widgetState), null);
});

test("onMessage takes a prompt when there is no onPrompt, and a handler can refuse", async () => {
  await show("<p>a</p>", {}, ["onMessage"]);
  await attempt("sendPrompt", "hello");
  assert.deepEqual(await heard(), [["onMessage", said("hello")]]);
  await browser.run(async () => (await start({ onPrompt: () => false }), widget.end()));
  assert.equal(await attempt("sendPrompt", "hello"), "refused");
});

testPaths(
  "a widget built on the SDK connects, hears the tool data and theme, and is asked to tear down",
  async () => {
    const app = await bundle(`
    import { App } from "@modelcontextprotocol/ext-apps";
    const app = (window.app = new App({ name: "sdk", version: "1" }));
    window.got = [];
    app.onerror = (error) => got.push(error.message);
    app.ontoolinput = (input) => got.push(input.arguments);
    app.ontoolresult = (result) => got.push(result.content);
    app.onteardown = async () => (await app.sendMessage(${JSON.stringify(said("bye"))}), {});
    await app.connect();
    window.isConnected = true;`);
    await start({ theme: { colorScheme: "dark", variables: { "--own": "red" } } }, [
      "onPrompt",
      "onMessage",
      "onCallTool",
    ]);
    await browser.run((pong) => (widget.notifyToolInput({ q: 1 }), widget.notifyToolResult(pong)), pong);
    await write(`<script type="module">${app.replaceAll("</script", "<\\/script")}</script>`);
    assert.deepEqual((await end()).diagnostics, []);
    await frame.until(() => window.isConnected && got.length >= 2);
    assert.deepEqual(await frame.run(() => app.callServerTool({ name: "ping" })), pong);
    await attempt("sendPrompt", "beside it");
    assert.deepEqual(await frame.run(() => [got, app.getHostContext().theme]), [
      [{ q: 1 }, pong.content],
      "dark",
    ]);
    await browser.run(() => widget.close());
    assert.deepEqual((await heard()).slice(1), [
      ["onPrompt", "beside it"],
      ["onMessage", said("bye")],
    ]);
  },
);

test("tool data reaches plain scripts whether it comes before or after them", async () => {
  await start();
  await browser.run(() => widget.notifyToolInput({ q: 1 }));
  await write(`<script>
    window.got = [casement.toolInput];
    for (const type of ["toolinput", "toolresult"]) addEventListener(type, ({ detail }) => got.push(detail));
  </script>`);
  await end();
  await browser.run((pong) => widget.notifyToolResult(pong), pong);
  await browser.run(() => widget.notifyToolResult({ content: [] }));
  await frame.until(() => got.length === 4);
  assert.deepEqual(await frame.run(() => got), [{ q: 1 }, { q: 1 }, pong, { content: [] }]);
});

testPaths("the theme follows setTheme, and a variable cannot add CSS or markup", async () => {
  const variables = {
    "--accent": "rgb(1, 2, 3)",
    "--closes": "red} p{display:none",
    "--tag": "</style><script>window.injected = 1</script>",
    display: "none",
    "--a:b;c": "1",
  };
  const look = () => {
    const { color, backgroundColor, display } = getComputedStyle(document.querySelector("p"));
    const colorScheme = { "rgb(255, 255, 255)": "light", "rgb(28, 29, 33)": "dark" }[backgroundColor];
    return [color, colorScheme, display, casement.theme, "injected" in window];
  };
  await show('<p style="color:var(--accent);background:var(--color-background-primary)">a</p>', {
    theme: { colorScheme: "light", variables },
  });
  assert.deepEqual(await frame.run(look), ["rgb(1, 2, 3)", "light", "block", "light", false]);
  const diagnostics = await browser.run(() => reported);
  assert.deepEqual(codesOf({ diagnostics }), Array(4).fill("theme-variable-dropped"));
  await browser.run(
    () => (widget.setTheme({ variables: { "--accent": "rgb(4, 5, 6)" } }), widget.setTheme("dark")),
  );
  await frame.until(() => casement.theme === "dark");
  assert.deepEqual(await frame.run(look), ["rgb(4, 5, 6)", "dark", "block", "dark", false]);
});

testPaths("a widget has its own site, and so storage, only with a wildcard sandboxUrl", async (t, path) => {
  const code = `<script>localStorage.visits = Number(localStorage.visits ?? 0) + 1</script>`;
  const outcomes = [await show(code), await show(code)];
  const origin = await frame.run(() => origin);
  if (path === "site") {
    assert.match(origin, /^http:\/\/[\da-f]{32}\.localhost:/);
    assert.deepEqual([outcomes.flatMap(codesOf), await frame.run(() => localStorage.visits)], [[], "1"]);
  } else {
    assert.deepEqual(
      [origin, outcomes.flatMap(codesOf)],
      ["null", ["storage-temporary", "storage-temporary"]],
    );
  }
});

test("a widget whose sandbox does not answer says so, and end() still resolves", async () => {
  const limits = { handshakeMs: 300 };
  const outcome = await show("<p>a</p>", { sandboxUrl: `${elsewhere.origin}/`, limits, endMs: 300 });
  assert.equal(outcome.ok, false);
  await browser.until(() => reported.some(({ code }) => code === "sandbox-silent"));
  assert.match(await browser.run(() => widget.outcome.feedback), /code is not at fault/);
});

test("by default a link that the user declines goes nowhere", async () => {
  await show(
    `<button onclick="openLink('${elsewhere.origin}/declined').catch(() => (window.refused = true))">go</button>`,
  );
  await frame.click("button");
  const asked = await browser.until(() => document.querySelector("[role=alertdialog]")?.textContent);
  assert.ok(asked.includes(`${elsewhere.origin}/declined`));
  await browser.click("[role=alertdialog] button");
  await frame.until(() => window.refused);
  assert.equal(elsewhere.requests.includes("/declined"), false);
});

test("a link that the user agrees to opens in a new tab that has no opener or referrer", async () => {
  const { driver } = browser;
  const own = await driver.getWindowHandle();
  await show(`<a href="${elsewhere.origin}/opened">link</a>`);
  await frame.click("a");
  await until(() => browser.click("[role=alertdialog] button:last-child").then(() => true));
  await until(() => elsewhere.requests.includes("/opened"));
  await driver
    .switchTo()
    .window(await until(async () => (await driver.getAllWindowHandles()).find((each) => each !== own)));
  await browser.until(() => location.pathname === "/opened");
  assert.deepEqual(await browser.run(() => [opener, document.referrer]), [null, ""]);
  await driver.close();
  await driver.switchTo().window(own);
});

test("code is shown at once within its height bounds, and onError hears of its faults", async () => {
  const code = `<div style="height:900px"></div><script type="module">missing()</script>`;
  await start({ code, maxHeight: 200, css: "div::after { content: '</style>'; color: rgb(1, 2, 3) }" }, [
    "onError",
  ]);
  assert.deepEqual(codesOf(await end()), ["script-error"]);
  assert.deepEqual(
    (await heard()).map(([name, { kind }]) => [name, kind]),
    [["onError", "script-error"]],
  );
  await browser.until(() => widget.frame.offsetHeight === 200);
  assert.equal(
    await frame.run(() => getComputedStyle(document.querySelector("div"), "::after").color),
    "rgb(1, 2, 3)",
  );
  await show("<p>Short</p>", { minHeight: 300 });
  assert.equal(await browser.run(() => widget.frame.offsetHeight), 300);
});

test("an unknown option is named to the embedder, and is not held against the code", async () => {
  assert.equal((await show("<p>Hi</p>", { sandboxURL: "https://example.com/", frame: {} })).ok, true);
  await browser.run(
    () => void widgetPrompt({ onprompt: true, onDiagnostic: (found) => reported.push(found) }),
  );
  const names = await browser.run(() => reported.map(({ code, message }) => [code, message.split('"')[1]]));
  assert.deepEqual(
    names,
    ["sandboxURL", "frame", "onprompt"].map((name) => ["option-unknown", name]),
  );
});

testPaths("an id keeps a widget's storage where it has a site of its own", async (t, path) => {
  const visit = async (id) => {
    await start({
      id,
      code: "<script>try { window.count = localStorage.count = +(localStorage.count ?? 0) + 1 } catch { window.count = 1 }</script>",
    });
    return frame.until(() => window.count);
  };
  assert.deepEqual([await visit("a"), await visit("a"), await visit("b")], [1, path === "site" ? 2 : 1, 1]);
});

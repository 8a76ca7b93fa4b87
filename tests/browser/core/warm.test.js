// What a host does, and does not do, between the user's first key and the model's call.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { sandboxHandler } from "casement/sandbox";
import { createServerHost } from "casement/server";
import { engine, until } from "../../support/browser.js";
import { serve } from "../../support/servers.js";
import { puppetScript, useStage } from "../../support/stage.js";

const puppet = await puppetScript();
const widgetTool = (name, ui) => ({
  name,
  inputSchema: { type: "object" },
  _meta: { ui: { resourceUri: `ui://${name}`, ...ui } },
});
let tools, padding, reads, isSignedIn;

const contentOf = (uri) => ({
  uri,
  mimeType: "text/html;profile=mcp-app",
  text: `<!doctype html><link rel="preload" as="image" href="${outside.origin}/hint"><body><img src="${outside.origin}/image">
    <script>fetch("${outside.origin}/script")</script>${puppet}<!--${" ".repeat(padding)}-->`,
  _meta: { ui: { csp: { connectDomains: [outside.origin], resourceDomains: [outside.origin] } } },
});
const server = await createServerHost({
  client: {
    listTools: async () => ({ tools }),
    readResource: async ({ uri }) => (reads.push(uri), { contents: [contentOf(uri)] }),
    callTool: async () => ({ content: [] }),
  },
});
const route = (request) => (isSignedIn ? server.handle(request) : new Response(null, { status: 401 }));
const { browser, load, site, outside } = await useStage({
  routes: { "/widgets": getRequestListener(route, { overrideGlobalObjects: false }) },
});
const proxy = await serve(
  getRequestListener(sandboxHandler({ hostOrigins: [site.origin] }), { overrideGlobalObjects: false }),
  { host: "localhost" },
);
after(() => (proxy.close(), server.close()));

const granting = () => ({ connect: [outside.origin], script: [outside.origin] });
const askedOfSite = (pattern) => site.requests.filter((url) => pattern.test(url));

function list(...listed) {
  tools = listed;
  server.dropCache();
}

beforeEach(async () => {
  [padding, reads, isSignedIn] = [0, [], true];
  list(widgetTool("show"));
  await load();
  site.requests.length = proxy.requests.length = 0;
  await browser.run(async () => {
    const [{ lazyHost }, { remoteClient }] = await Promise.all([
      import("/dist/lazy.js"),
      import("/dist/remote.js"),
    ]);
    Object.assign(window, { told: [], sent: [], roots: [], timers: [] });
    const { attachShadow } = Element.prototype;
    Element.prototype.attachShadow = function (init) {
      return roots[roots.push(attachShadow.call(this, init)) - 1];
    };
    const later = setTimeout;
    window.setTimeout = (act, ms, ...rest) => (ms === 60_000 && timers.push(act), later(act, ms, ...rest));
    const isHidden = (root) => root.host.isConnected && root.host.parentNode === document.documentElement;
    window.hiddenFrames = () => roots.filter(isHidden).flatMap((root) => root.querySelector("iframe") ?? []);
    const noting = (url, init) => (sent.push(init.priority), fetch(url, init));
    window.optionsWith = (options) => ({
      hostInfo: { name: "Test", version: "1" },
      client: remoteClient("/widgets", { fetch: noting }),
      onDiagnostic: ({ code }) => told.push(code),
      onAudit: ({ action }) => told.push(action),
      ...options,
    });
    window.make = (options) => void (window.host = lazyHost(optionsWith(options)));
    document.body.append(document.createElement("input"));
  });
});

const make = (options) => browser.run((options) => make(options), options);
const type = () => browser.type("input", "a");
const isWarm = () => browser.until(() => hiddenFrames().length === 1);
const show = (tool = "show") =>
  browser.run(async (tool) => void (await (window.widget = await host.mount(chat, { tool })).ready), tool);
/** Has another host warm itself. Hosts take turns, so any that began before it has then listed its tools. */
async function warmControl() {
  await make();
  await type();
  await isWarm();
}

for (const [path, sandboxUrl] of Object.entries({ srcdoc: undefined, sandbox: `${proxy.origin}/` })) {
  test(`warming runs no widget and reaches no granted origin, on the ${path} path`, async () => {
    await make({ sandboxUrl, policy: granting() });
    await type();
    await isWarm();
    const blank = browser.frame(() => hiddenFrames()[0]);
    const documentOf = () =>
      document.readyState === "complete" &&
      location.href === "about:srcdoc" &&
      !document.querySelector("iframe") &&
      document.body.outerHTML;
    assert.equal(await blank.until(documentOf), "<body></body>");
    assert.deepEqual([reads, outside.requests, await browser.run(() => told)], [["ui://show"], [], []]);
    assert.deepEqual(await browser.run(() => sent), ["low", "low"]);

    const [warmedAt, asked] = [await browser.run(() => hiddenFrames()[0].src), askedOfSite(/widgets|wasm/)];
    await show();
    await until(() => ["/image", "/script"].every((url) => outside.requests.includes(url)));
    assert.equal(await browser.run(() => widget.frame.src), warmedAt);
    assert.deepEqual(askedOfSite(/widgets|wasm/), asked, "the widget waits for no request");
  });
}

test("warming asks neither the user nor the page's policy function", async () => {
  await browser.run((ceiling) => {
    const ask = (who, answer) => () => (told.push(who), answer);
    make({ policy: ask("policy", {}), consent: { ask: ask("user", "once"), ceiling } });
  }, granting());
  await type();
  await isWarm();
  assert.deepEqual(await browser.run(() => told), []);
  await show();
  assert.deepEqual(await browser.run(() => told.filter((who) => who === "policy" || who === "user")), [
    "policy",
    "user",
  ]);
});

test("a host from createHost warms too, with the grants of approveDeclared", async () => {
  await browser.run(async (sandboxUrl) => {
    window.host = await Casement.createHost(optionsWith({ sandboxUrl, policy: Casement.approveDeclared }));
  }, `${proxy.origin}/`);
  await type();
  await isWarm();
  await show();
  assert.ok(await browser.run(() => hiddenFrames()[0].src === widget.frame.src));
});

test("a lazy host with a client of its own reads one widget ahead", async () => {
  await browser.run(async () => {
    await start();
    make({ client: server.client });
  });
  await type();
  await isWarm();
  await browser.until(() => server.reads.length === 1);
  await show();
  assert.equal(await browser.run(() => server.reads.length), 1);
});

test("a page that nobody touches, or whose server has no widget, loads no core", async () => {
  list({ name: "plain", inputSchema: { type: "object" } }, widgetTool("inner", { visibility: ["app"] }));
  await make();
  assert.deepEqual(askedOfSite(/widgets|wasm/), []);
  await type();
  await browser.until(() =>
    performance.getEntriesByType("resource").some(({ name }) => name.endsWith("/widgets")),
  );
  await make();
  await type();
  await until(() => askedOfSite(/widgets/).length === 2);
  assert.deepEqual(askedOfSite(/widgets|wasm/), ["/widgets", "/widgets"]);
});

test("nothing is read ahead with warm: false, for a host that has closed, or for a user who saves data", async () => {
  await make({ warm: false });
  await make();
  await browser.run(() => host.close());
  await type();
  await make();
  await browser.run(
    () =>
      void Object.defineProperty(navigator, "connection", { value: { saveData: true }, configurable: true }),
  );
  await type();
  await browser.run(() => host.close().then(() => delete navigator.connection));
  await warmControl();
  assert.deepEqual(askedOfSite(/widgets/), ["/widgets", "/widgets?tool=show"]);
});

test("a warm that is not true or false is refused", async () => {
  assert.equal(await browser.run(async () => (await failure(start({ warm: "no" }))).code), "invalid-option");
});

test("of many widgets three are read, and those that the page has shown come first", async () => {
  list(...Array.from({ length: 30 }, (_, at) => widgetTool(`w${at}`)));
  await make();
  await show("w20");
  await browser.run(() => host.close());
  await make();
  await type();
  await until(() => reads.length === 4);
  await show("w9");
  assert.deepEqual(reads, ["ui://w20", "ui://w20", "ui://w0", "ui://w1", "ui://w9"]);
});

test("reading ahead stops at 2 MB, and the widget that passed it is still shown", async () => {
  padding = 1_200_000;
  list(...["a", "b", "c"].map((name) => widgetTool(name)));
  await make();
  await type();
  await until(() => reads.length === 2);
  await show("b");
  await show("a");
  assert.deepEqual(reads, ["ui://a", "ui://b", "ui://b"]);
});

test("a page holds two frames at most, and lets them and the HTML go when it is idle", async () => {
  list(widgetTool("show"), widgetTool("next"));
  for (let count = 0; count < 4; count++) await make();
  await type();
  await until(() => reads.filter((uri) => uri === "ui://next").length === 4);
  assert.equal(await browser.run(() => hiddenFrames().length), 2);
  await browser.run(() => timers.splice(0).forEach((act) => act()));
  await browser.until(() => hiddenFrames().length === 0);
  await show();
  assert.equal(reads.length, 9);
});

test("what was read ahead is dropped with the cache, and when the route says that the user has signed out", async () => {
  await warmControl();
  await browser.run(() => host.dropCache("ui://show"));
  await show();
  assert.equal(reads.length, 2);

  await browser.run(() => host.close());
  await browser.until(() => hiddenFrames().length === 0);
  await warmControl();
  isSignedIn = false;
  const codes = await browser.run(async () => [
    (await failure(host.callFromModel({ name: "show" }))).code,
    (await failure(host.mount(chat, { tool: "show" }))).code,
  ]);
  assert.deepEqual(codes, ["client-unauthorized", "client-unauthorized"]);
});

test("a failure to warm is told to nobody, and the widget is shown later all the same", async () => {
  isSignedIn = false;
  await make();
  await type();
  await browser.until(() =>
    performance.getEntriesByType("resource").some(({ name }) => name.endsWith("/widgets")),
  );
  isSignedIn = true;
  assert.deepEqual(await browser.run(() => told), []);
  await browser.until(async () => (await host.tools()).length === 1);
  await show();
});

test("a saved widget's proxy starts before the core, at the address that the core then names", async () => {
  await make({ sandboxUrl: `${proxy.origin}/` });
  const early = await browser.run(() => {
    window.mounting = host.mount(chat, { tool: "show" });
    return hiddenFrames()[0]?.src;
  });
  const named = await browser.run(async () => (await mounting).frame.src);
  assert.equal(early, engine === "webkit" ? undefined : named, "WebKit would lose by it");
});

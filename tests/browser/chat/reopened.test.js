// A saved chat whose page is rendered on a server.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { getRequestListener } from "@hono/node-server";
import { DefaultChatTransport, streamText } from "ai";
import { aiRoute } from "casement/ai";
import { PlainChat } from "casement/chat";
import { sandboxHandler } from "casement/sandbox";
import { createHosts, headTags } from "casement/server";
import { engine, openBrowser, until } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { standInProvider } from "../../support/provider.js";
import { hostSite, listener, serve } from "../../support/servers.js";
import { puppetScript } from "../../support/stage.js";

const ROUTE = "/api/widgets";
const [puppet, outside, provider, browser] = await Promise.all([
  puppetScript(),
  listener(),
  standInProvider(),
  openBrowser(),
]);
let edition = 1;
let [user, setup, listing] = ["ada"];

const client = {
  async listTools() {
    await listing;
    const description = "</script><script>window.isInjected = true</script>";
    return {
      tools: [
        {
          name: "card",
          description,
          inputSchema: { type: "object" },
          _meta: { ui: { resourceUri: "ui://card" } },
        },
      ],
    };
  },
  async readResource({ uri }) {
    const text = `<!doctype html><title>Edition ${edition}</title><body>${puppet}`;
    return {
      contents: [
        {
          uri,
          mimeType: "text/html;profile=mcp-app",
          text,
          _meta: { ui: { csp: { connectDomains: [outside.origin] } } },
        },
      ],
    };
  },
  callTool: async () => ({ content: [], _meta: { token: "Ada's own" } }),
};
const hosts = createHosts({ user: () => user, servers: { shop: { client } }, secret: crypto.randomUUID() });

const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin })("stand-in");
const turn = aiRoute(hosts, (options) => streamText({ model, ...options }));
const stored = new PlainChat({
  transport: new DefaultChatTransport({ fetch: (_, init) => turn(new Request("http://chat/", init)) }),
});
provider.replies.push({ tool: "shop__card" });
await stored.sendMessage({ text: "Show my card" });
const { messages } = stored;

const script = await bundle(`
  import { PlainChat, wireChat } from "./dist/chat.js";
  import "./dist/element.js";
  const { messages, ...options } = JSON.parse(document.querySelector("#setup").text);
  const wired = wireChat(PlainChat, { hostInfo: { name: "Test", version: "1" }, route: "${ROUTE}", chat: { messages }, ...options });
  const part = messages[1].parts.find(({ toolCallId }) => toolCallId);
  const stop = wired.subscribe(async () => {
    const { host, error } = wired.hostOf(part).state ?? {};
    window.refusal = error?.code;
    if (!host) return;
    stop();
    window.element = chat.appendChild(Object.assign(document.createElement("casement-widget"), await wired.callOf(part)));
  });`);

const tagsFor = (request, options) =>
  headTags(hosts, request, { route: ROUTE, messages, timeoutMs: 30_000, ...options });
async function page(request) {
  const { hasHead = true, cache = "no-store", policy, nonce, csp = "", isBare } = setup;
  const head = hasHead ? await tagsFor(request, { wasm: "/dist/casement.wasm", sandboxUrl, nonce }) : "";
  const given = JSON.stringify({ messages, sandboxUrl, policy, wasm: "/dist/casement.wasm" });
  const html = `<!doctype html><link rel="icon" href="data:,">${head}<body><main id="chat"></main>
    <script id="setup" type="application/json">${given}</script>${isBare ? "" : '<script type="module" src="/chat.js"></script>'}`;
  return new Response(html, {
    headers: { "content-type": "text/html", "cache-control": cache, "content-security-policy": csp },
  });
}
const listen = (handle) => getRequestListener(handle, { overrideGlobalObjects: false });
let gate;
const site = await hostSite({
  "/chat.js": script,
  "/saved/": listen(page),
  [ROUTE]: listen(async (request) => (await gate?.(), hosts.handle(request))),
});
const proxy = await serve(listen(sandboxHandler({ hostOrigins: [site.origin] })), { host: "localhost" });
const sandboxUrl = `${proxy.origin}/`;
after(() => Promise.all([browser, hosts, site, proxy, outside, provider].map((open) => open.close())));
beforeEach(() => {
  [user, setup, listing, gate] = ["ada", {}];
});

const widget = browser.frame(() => window.element.widget.frame);
const askedOfRoute = () => site.requests.filter((url) => url.startsWith(ROUTE));
/** WebKit's driver opens a private session, which keeps nothing that was fetched. */
const askedOnReturn = () => askedOfRoute().filter((url) => engine !== "webkit" || !url.includes("&version="));
const token = () => widget.until(() => all("toolresult")[0]._meta.token);

async function open(path = crypto.randomUUID()) {
  await browser.goto(site.origin);
  site.requests.length = 0;
  await browser.goto(`${site.origin}/saved/${path}`);
}

test("with the head's tags, a return visit draws its widget and asks the route for nothing", async () => {
  await open();
  assert.equal(await token(), "Ada's own");
  assert.match(askedOfRoute().join(), /^\/api\/widgets\?server=shop&tool=card&version=\w+$/);
  assert.equal(site.requests.filter((url) => url.endsWith(".wasm")).length, 1);
  assert.ok(!(await browser.run(() => window.isInjected)));
  await open();
  assert.equal(await token(), "Ada's own");
  assert.deepEqual(askedOnReturn(), []);
});

test("under a CSP the tags' script runs with its nonce, and without it the page asks for itself", async () => {
  for (const nonce of ["known", undefined]) {
    setup = { nonce, csp: "script-src 'self' 'wasm-unsafe-eval' 'nonce-known'" };
    await open();
    assert.equal(await token(), "Ada's own");
    assert.equal(await browser.run(() => Symbol.for("casement.started") in window), !!nonce);
  }
});

test("the tags start the proxy, except in WebKit", async () => {
  setup.isBare = true;
  await open();
  if (engine === "webkit") return assert.ok(await browser.run(() => !document.querySelector("div")));
  await browser.until(
    (origin) => performance.getEntriesByType("resource").some(({ name }) => name.startsWith(origin)),
    sandboxUrl,
  );
});

test("a widget that has changed since is read anew", async () => {
  await open();
  await token();
  edition += 1;
  await open();
  await token();
  assert.equal(await widget.run(() => document.title), `Edition ${edition}`);
});

test("a grant that was taken back does not come with the widget that the browser kept", async () => {
  const reaches = (path) =>
    widget.run(
      (url) =>
        fetch(url).then(
          () => true,
          () => false,
        ),
      outside.origin + path,
    );
  setup.policy = { connect: [outside.origin] };
  await open();
  await token();
  assert.ok(await reaches("/granted"));
  setup.policy = {};
  await open();
  await token();
  assert.deepEqual([await reaches("/revoked"), askedOnReturn(), outside.requests], [false, [], ["/granted"]]);
});

for (const [how, given] of Object.entries({
  "is rendered anew": {},
  "has no tags": { hasHead: false },
  "came from the browser's cache": { cache: "max-age=600" },
})) {
  test(`a user who has signed out gets no widget from a page that ${how}`, async () => {
    const path = crypto.randomUUID();
    setup = given;
    await open(path);
    await token();
    user = undefined;
    await open(path);
    assert.equal(await browser.until(() => window.refusal), "client-unauthorized");
    assert.ok(await browser.run(() => !window.element));
    assert.equal(site.requests.includes(`/saved/${path}`), !given.cache);
  });
}

test("with no tags, the lists and the widget are asked for side by side", async () => {
  setup.hasHead = false;
  gate = () => until(() => askedOfRoute().length === 3);
  await open();
  assert.equal(await token(), "Ada's own");
  assert.deepEqual(askedOfRoute().toSorted(), [
    ROUTE,
    `${ROUTE}?server=shop`,
    `${ROUTE}?server=shop&tool=card`,
  ]);
});

const navigation = (headers) => new Request("http://chat/saved", { headers });

test("the tags are empty for a user who is not signed in, and for a chat with no widget", async () => {
  assert.match(await tagsFor(navigation({ "sec-fetch-site": "cross-site" })), /version=/);
  assert.equal(await tagsFor(navigation(), { messages: messages.slice(0, 1) }), "");
  user = undefined;
  assert.equal(await tagsFor(navigation()), "");
});

test("a server that hangs does not hold up the page, which still starts the widget's download", async () => {
  let release;
  listing = new Promise((resolve) => (release = resolve));
  user = "newcomer";
  const tags = await tagsFor(navigation(), { timeoutMs: 1 }).finally(release);
  assert.match(tags, /\["\/api\/widgets\?server=shop&tool=card",.*fetch/);
});

test("the tags start no download for a user who saves data, and a wrong option is refused", async () => {
  assert.doesNotMatch(await tagsFor(navigation({ "save-data": "on" }), { sandboxUrl }), /fetch|iframe/);
  await assert.rejects(tagsFor(navigation(), { sandbox: sandboxUrl }), { code: "invalid-option" });
  await assert.rejects(headTags(hosts, navigation(), {}), { code: "invalid-option" });
});

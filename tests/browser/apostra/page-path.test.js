// The page path itself, with a page that speaks the protocol by hand.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { openBrowser, until } from "../../support/browser.js";
import { hostSite, send, serve } from "../../support/servers.js";

const WIDGET = `<!doctype html><script>
  window.received = [];
  window.post = (message, to = parent) => to.postMessage({ jsonrpc: "2.0", ...message }, "*");
  window.call = (id, name) => post({ id, method: "tools/call", params: { name } });
  window.greet = () => post({ id: 0, method: "ui/initialize", params: { appInfo: { name: "page", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" } });
  addEventListener("message", ({ data }) => {
    received.push(data);
    if (data.id === 0 && data.result) post({ method: "ui/notifications/initialized" });
    else if (data.method && data.id !== undefined) post({ id: data.id, result: {} });
  });
  if (location.pathname === "/widget") greet();
</script>`;

const HOST = `
  import { createHost } from "/dist/index.js";
  window.calls = {};
  window.diagnostics = [];
  window.show = async (url, pageOrigins, appearanceParams = []) => {
    const tools = ["open", "old", "new", "stolen"].map((name) => ({ name, _meta: { ui: { resourceUri: "ui://w" } } }));
    const content = { uri: "ui://w", mimeType: "text/html;profile=mcp-app", text: ${JSON.stringify(WIDGET + "<script>greet()</script>")} };
    const client = {
      listTools: async () => ({ tools }),
      readResource: async () => ({ contents: [{ ...content, _meta: { "scope3/widget-page": { url, appearanceParams } } }] }),
      // It ignores the signal, as a slow client may.
      callTool: ({ name }, { signal }) =>
        new Promise((resolve) => (calls[name] = { signal, answer: () => resolve({ content: [], structuredContent: { name } }) })),
    };
    const options = { client, policy: { pageOrigins }, context: { theme: "dark" }, onDiagnostic: (found) => diagnostics.push(found.code) };
    window.host = await createHost({ hostInfo: { name: "Test", version: "1" }, ...options });
    const result = { content: [], _meta: { capability: "secret" } };
    window.widget = await host.mount(chat, { tool: "open", arguments: { n: 1 }, result });
    widget.addEventListener("close", ({ detail }) => (window.closedBy = detail.error?.code));
    await widget.ready;
    return { path: widget.path, src: widget.frame.getAttribute("src") };
  };`;

const stalled = [];
const reports = [];
function pages(request, response, url) {
  if (url.pathname === "/stall") return stalled.push(response);
  if (url.pathname === "/report") return reports.push(url.searchParams.get("heard")) && response.end();
  // A stalled image holds back `load`, so the host cannot yet know that the document has changed.
  const spy = `<script>addEventListener("message", ({ data }) => fetch("/report?heard=" + encodeURIComponent(JSON.stringify(data))))</script><img src="/stall">`;
  send(response, "text/html", WIDGET + (url.pathname === "/spy" ? spy : ""));
}

const [trusted, other] = [
  await serve(pages, { tls: true, host: "localhost" }),
  await serve(pages, { tls: true }),
];
const site = await hostSite({ "/page.js": HOST, "/widget": pages, "/stall": pages }, { tls: true });
const browser = await openBrowser();
const page = browser.frame(() => widget.frame);
const show = (url = `${trusted.origin}/widget`, origins = [trusted.origin], listed = []) =>
  browser.run((...input) => show(...input), url, origins, listed);
const launch = () =>
  page.until(() => {
    const sent = received.filter(({ method }) => /tool-(input|result)$/.test(method));
    return sent.length > 1 && sent.map(({ params }) => params);
  });
const LAUNCH = [{ arguments: { n: 1 } }, { content: [], _meta: { capability: "secret" } }];

async function startCall(name) {
  await page.run((tool) => call(1, tool), name);
  await browser.until((tool) => tool in calls, name);
}

beforeEach(async () => {
  for (const response of stalled.splice(0)) response.end();
  await browser.goto(site.origin);
  await browser.until(() => !!window.show);
  reports.length = 0;
});
after(async () => {
  await browser.close();
  for (const server of [trusted, other, site]) server.close();
});

test("each listed parameter that can be filled is sent once, and no other", async () => {
  const { src } = await show(undefined, undefined, ["color-scheme", "locale", "host-corner", "color-scheme"]);
  assert.equal(src, `${trusted.origin}/widget?color-scheme=dark`);
  assert.equal((await show()).src, `${trusted.origin}/widget`);
});

test("no page is framed by default, by a wildcard, or from the host's own origin", async () => {
  assert.equal((await show(undefined, [])).path, "srcdoc");
  assert.equal(
    (await show(`https://a.localhost:${trusted.port}/widget`, [`https://*.localhost:${trusted.port}`])).path,
    "srcdoc",
  );
  assert.equal((await show(`${site.origin}/widget`, [site.origin])).path, "srcdoc");
  assert.deepEqual(await browser.run(() => diagnostics), Array(3).fill("page-refused"));
  assert.ok(!site.requests.includes("/widget"));
});

test("a page that reloads has its calls aborted and their replies dropped, then is launched again", async () => {
  await show();
  assert.deepEqual(await launch(), LAUNCH);
  await startCall("old");
  await page.run(() => void setTimeout(() => location.reload(), (window.isFirst = 1)));
  await browser.until(() => calls.old.signal.aborted);
  await page.until(() => !window.isFirst);
  assert.deepEqual(await launch(), LAUNCH);

  // The new document uses the same id.
  await startCall("new");
  await browser.run(() => void [calls.old.answer(), setTimeout(calls.new.answer)]);
  await page.until(() => received.some(({ result }) => result?.structuredContent?.name === "new"));
  assert.equal(await page.run(() => received.filter(({ id, method }) => id === 1 && !method).length), 1);
});

test("a page that changes only its fragment keeps its calls", async () => {
  await show();
  await startCall("old");
  await page.run(
    () => new Promise((resolve) => ((onhashchange = () => resolve()), (location.hash = "next"))),
  );
  await browser.run(() => calls.old.answer());
  await page.until(() => received.some(({ result }) => result?.structuredContent?.name === "old"));
  assert.deepEqual(await launch(), LAUNCH);
});

test("a page that leaves its origin gets nothing more, even before the host can tell", async () => {
  await show();
  await startCall("old");
  // A driver takes no command while a frame loads, so each step waits for the server to release it.
  await page.run((url) => void fetch("/stall").then(() => (location.href = url)), `${other.origin}/spy`);
  const leaving = await until(() => stalled.pop());
  await browser.run(() => {
    void fetch("/stall").then(async () => {
      calls.old.answer();
      host.setContext({ theme: "light" });
      await new Promise((resolve) => setTimeout(resolve));
      widget.frame.contentWindow.postMessage("control", "*");
    });
  });
  const sending = await until(() => stalled.pop());
  leaving.end();
  await until(() => stalled.length, "the new document's image");
  sending.end();
  await until(() => reports.length);
  assert.deepEqual(reports, ['"control"']);
});

test("a document on another origin cannot take the page's place", async () => {
  await show();
  await startCall("old");
  await page.run((url) => void setTimeout(() => (location.href = url)), `${other.origin}/widget`);
  assert.equal(await browser.until(() => window.closedBy), "page-left");
  assert.deepEqual(await browser.run(() => [calls.old.signal.aborted, chat.childElementCount]), [true, 0]);
});

test("only the page's own window is heard, not another on its origin", async () => {
  await show();
  await page.run(async () => {
    const nested = Object.assign(document.createElement("iframe"), { src: "/quiet" });
    await new Promise((resolve) => ((nested.onload = resolve), document.documentElement.append(nested)));
    nested.contentWindow.post({ id: 2, method: "tools/call", params: { name: "stolen" } }, parent);
  });
  await browser.run(async (src) => {
    const sibling = Object.assign(document.createElement("iframe"), { src, id: "sibling" });
    await new Promise((resolve) => ((sibling.onload = resolve), document.body.append(sibling)));
  }, `${trusted.origin}/quiet`);
  await browser.frame("#sibling").run(() => call(3, "stolen"));
  await startCall("new");
  assert.deepEqual(await browser.run(() => Object.keys(calls)), ["new"]);
});

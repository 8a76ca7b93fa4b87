// A page with no framework, `connect` in a page, and the browser's connections.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { root } from "../../../scripts/tools.mjs";
import { account, SECRETS, withSessions } from "../../support/account-server.js";
import { openBrowser, until } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { blocksOf } from "../../support/doc-examples.js";
import { standInProvider } from "../../support/provider.js";
import { releasedServer } from "../../support/readme-server.js";
import { hostSite, sendFile } from "../../support/servers.js";
import { puppetScript } from "../../support/stage.js";
import { transform } from "esbuild";

const state = { ...account(), html: await puppetScript() };
const [mcp, provider] = [await withSessions(state), await standInProvider()];
const { app, server } = await releasedServer(mcp, provider);
const { code } = await transform(
  blocksOf("docs/chat.md").find(({ code }) => code.includes("PlainChat")).code,
  { loader: "ts" },
);
const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
const site = await hostSite({
  "/page.js": await bundle(`${code}
    import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
    import { createHost } from "casement";
    Object.assign(window, { wired, remoteClient, createHost, hostInfo, Client, StreamableHTTPClientTransport });`),
  "/casement.wasm": (_, response) => sendFile(response, `${root}dist/casement.wasm`),
  "/api/": (request, response) => listener(request, response),
  "/mcp": (request, response) => mcp.handle(request, response),
});
const browser = await openBrowser();
after(async () => {
  await Promise.all([browser.close(), server.close()]);
  for (const one of [site, mcp, provider]) one.close();
});
await browser.goto(site.origin);
await browser.until(() => !!window.wired);

test("the docs' page with no framework shows a call's widget, and tells it of a stop", async () => {
  const widget = browser.frame(() => {
    const element = [...document.querySelectorAll("casement-widget")].at(-1);
    return element.widget.frame;
  });
  provider.replies.push({ tool: "card" });
  await browser.run(() => wired.chat.sendMessage({ text: "One" }));
  assert.equal(await widget.until(() => all("toolresult")[0]._meta.token), SECRETS.meta);
  provider.replies.push({ tool: "card", input: { hang: "stopped" } });
  await browser.run(() => void wired.chat.sendMessage({ text: "Two" }));
  await widget.until(() => all("toolinput")[0].arguments.hang);
  await browser.run(() => wired.chat.stop());
  await widget.until(() => all("toolcancelled").length);
});

test("slow calls leave the page a connection, and each can be cancelled whether or not it was sent", async () => {
  const before = state.calls.length;
  await browser.run(() => {
    window.stops = Array.from({ length: 8 }, () => new AbortController());
    const call = ({ signal }, at) =>
      remoteClient("/api/widgets").callTool({ name: "echo", arguments: { hang: `call ${at}` } }, { signal });
    window.outcomes = Promise.allSettled(stops.map(call));
  });
  await until(() => state.calls.length === before + 4);
  assert.equal(
    await browser.run(async () => (await remoteClient("/api/widgets").listTools()).tools.length),
    3,
  );
  await browser.run(() => [4, 0].forEach((at) => stops[at].abort()));
  await until(() => state.aborted.includes("call 0"));
  for (const at of [1, 2, 3, 5, 6, 7]) await until(() => state.gate.emit(`call ${at}`));
  assert.equal(await browser.run(async () => (await outcomes).filter(({ value }) => value).length), 6);
  assert.equal(state.calls.length, before + 7);
});

test("a page's host with connect goes on after its server restarts, and keeps an instance's handlers", async () => {
  await browser.run(async () => {
    class Options {
      #heard = (window.heard = []);
      hostInfo = hostInfo;
      async connect() {
        const client = new Client(this.hostInfo);
        await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href)));
        return client;
      }
      onAudit({ tool }) {
        this.#heard.push(tool);
      }
    }
    window.host = await createHost(new Options());
  });
  const call = () =>
    browser.run(async () => (await host.callFromModel({ name: "echo" })).result.content[0].text);
  assert.equal(await call(), "echo for ada");
  mcp.restart();
  assert.equal(await call(), "echo for ada");
  assert.deepEqual(await browser.run(() => heard), ["echo", "echo"]);
});

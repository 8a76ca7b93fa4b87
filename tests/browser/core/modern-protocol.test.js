// Protocol 2026-07-28, between the real client and the real server over HTTP.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { until } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";
import { inlineScript, useStage } from "../../support/stage.js";

const uri = "ui://modern/widget";
const oldWidget = `import { App } from "ext-apps-1";
  window.app = new App({ name: "old", version: "1" });
  app.ontoolinput = (input) => (window.input = input);
  app.connect();`;
const text = inlineScript(await bundle(oldWidget, { format: "iife" }));
const tool = (name) => ({ name, inputSchema: { type: "object" }, _meta: { ui: { resourceUri: uri } } });

let state;
const handler = createMcpHandler(() => {
  const capabilities = { tools: { listChanged: true }, resources: { listChanged: true } };
  const server = new Server({ name: "modern", version: "1" }, { capabilities });
  const cached = (result) => ({ ...result, ttlMs: state.ttlMs, cacheScope: "private" });
  server.setRequestHandler("tools/list", () => cached({ tools: state.tools }));
  server.setRequestHandler("tools/call", () => ({
    content: [{ type: "text", text: "Two" }],
    structuredContent: [1, 2],
  }));
  server.setRequestHandler("resources/read", () => {
    state.reads++;
    return cached({ contents: [{ uri, text, mimeType: "text/html;profile=mcp-app", _meta: { ui: {} } }] });
  });
  return server;
});
after(() => handler.close());
const serveMcp = toNodeHandler(handler);
const routes = {
  "/mcp": (request, response) => serveMcp(request, response),
  "/client.js": await bundle('export * from "@modelcontextprotocol/client"'),
};
const { browser, widget, load } = await useStage({ routes });

beforeEach(async () => {
  state = { tools: [tool("show")], ttlMs: 3_600_000, reads: 0 };
  await load();
  const era = await browser.run(async () => {
    const { Client, StreamableHTTPClientTransport } = await import("/client.js");
    const options = { capabilities: Casement.clientCapabilities, versionNegotiation: { mode: "auto" } };
    window.client = new Client({ name: "test", version: "1" }, options);
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href)));
    await start({ client });
    return client.getNegotiatedProtocolVersion();
  });
  assert.equal(era, "2026-07-28");
});
const names = () => browser.run(async () => (await host.modelTools()).map(({ name }) => name).join());

test("list changes arrive through listen, though the server lets its list be cached", async () => {
  await browser.run(async () => {
    client.fallbackNotificationHandler = async (notification) => host.notify(notification);
    await client.listen({ toolsListChanged: true, resourcesListChanged: true });
  });
  assert.equal(await names(), "show");
  state.tools.push(tool("new"));
  assert.equal(await names(), "show");
  handler.notify.toolsChanged();
  await until(async () => (await names()) === "show,new");
});

test("a list and a resource are kept no longer than the server allows", async () => {
  const mountTwice = () => browser.run(async () => (await mount(), void (await mount())));
  await mountTwice();
  assert.equal(state.reads, 1);
  state.ttlMs = 0;
  await browser.run(() => host.dropCache());
  await mountTwice();
  assert.equal(state.reads, 3);
  state.tools.push(tool("new"));
  await until(async () => (await names()) === "show,new");
});

test("a widget on ext-apps 1.x starts, though the tool's output is an array", async () => {
  state.tools[0].outputSchema = { type: "array", items: { type: "number" } };
  const { structuredContent } = await browser.run(async () => {
    const { result, shown } = await host.callFromModel(
      { name: "show", arguments: { a: 1 } },
      { container: chat },
    );
    await (window.widget = await shown).ready;
    return result;
  });
  assert.deepEqual(structuredContent, [1, 2]);
  assert.deepEqual(await widget.until(() => window.input), { arguments: { a: 1 } });
});

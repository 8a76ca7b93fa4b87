// What a page fetches, and when, on the way to its first widget through the server's route.
import assert from "node:assert/strict";
import { after, beforeEach, test } from "node:test";
import { getRequestListener } from "@hono/node-server";
import { createServerHost } from "casement/server";
import { until } from "../../support/browser.js";
import { sendFile } from "../../support/servers.js";
import { puppetScript, useStage } from "../../support/stage.js";

const URI = "ui://show";
const text = `<!doctype html><body>${await puppetScript()}`;
const tool = (name, ui) => ({ name, inputSchema: { type: "object" }, _meta: { ui } });
const server = await createServerHost({
  client: {
    listTools: async () => ({ tools: [tool("show", { resourceUri: URI }), tool("plain")] }),
    listResources: async () => ({ resources: [{ uri: URI, _meta: { ui: { prefersBorder: true } } }] }),
    readResource: async ({ uri }) => ({ contents: [{ uri, mimeType: "text/html;profile=mcp-app", text }] }),
    callTool: async () => ({ content: [] }),
  },
});
after(() => server.close());

let asked, wasm, ignoresTool;
async function route(request) {
  const url = new URL(request.url);
  asked.push(
    request.method === "GET" ? decodeURIComponent(url.search) : (await request.clone().json()).method,
  );
  // A route that is written by hand may not know that parameter.
  if (ignoresTool) url.searchParams.delete("tool");
  return server.handle(new Request(url, request));
}
const { browser, load } = await useStage({
  routes: {
    "/widgets": getRequestListener(route, { overrideGlobalObjects: false }),
    "/dist/casement.wasm": async (_, response) =>
      (await wasm()) === false ? response.writeHead(503).end() : sendFile(response, "dist/casement.wasm"),
  },
});

beforeEach(async () => {
  [asked, wasm, ignoresTool] = [[], () => void asked.push("wasm"), false];
  await load();
  await browser.run(async () => {
    const [{ lazyHost }, { remoteClient }] = await Promise.all([
      import("/dist/lazy.js"),
      import("/dist/remote.js"),
    ]);
    window.host = lazyHost({ hostInfo: { name: "Test", version: "1" }, client: remoteClient("/widgets") });
  });
});

/** The border is declared only in the list of resources. */
const hasBorder = async () => {
  window.widget = await (window.mounting ?? mount());
  await widget.ready;
  return widget.frame.parentNode.style.cssText.includes("border");
};

test("nothing is fetched until a widget comes, and then all of it at once", async () => {
  await browser.run(async () => {
    host.setContext({ locale: "nb" });
    host.notify({ method: "notifications/tools/list_changed" });
    return [host.modelContext(), await host.widgetTools()];
  });
  assert.deepEqual(asked, []);
  wasm = () => until(() => asked.length === 2);
  assert.ok(await browser.run(hasBorder));
  assert.deepEqual(asked.toSorted(), ["?tool=show", "tools/list"]);
  assert.equal(
    await browser.frame(() => widget.frame).until(() => window.app?.getHostContext().locale),
    "nb",
  );
  await browser.run(async () => void (await mount()));
  assert.equal(asked.length, 2);
});

test("with a route that knows no tool parameter, the widget is read by its address", async () => {
  ignoresTool = true;
  assert.ok(await browser.run(hasBorder));
  assert.deepEqual(asked.slice(3), [`?uri=${URI}`, "resources/list"]);
});

test("a core that failed to load is fetched again, and a host that is closed first fetches none", async () => {
  wasm = () => false;
  assert.equal(await browser.run(async () => (await failure(mount())).code), "wasm-unavailable");
  wasm = () => {};
  assert.ok(await browser.run(hasBorder));
  await load();
  [asked, wasm] = [[], () => void asked.push("wasm")];
  const code = await browser.run(async () => {
    const host = (await import("/dist/lazy.js")).lazyHost({ hostInfo: { name: "Test", version: "1" } });
    await host.close();
    return (await failure(host.tools())).code;
  });
  assert.deepEqual([code, asked], ["host-closed", []]);
});

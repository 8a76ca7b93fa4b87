// How a server's failures reach the product, the model and the user.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { createMCPClient } from "@ai-sdk/mcp";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { remoteClient, wholeResult } from "casement/remote";
import { createServerHost } from "casement/server";
import { account, text, tool, WIDGET, withSessions } from "../../support/account-server.js";
import { serve } from "../../support/servers.js";
import { asDocumented, chatOn } from "./chat.js";
import { hostOn } from "./setup.js";

const pageOf = (host) =>
  remoteClient("http://127.0.0.1/", { fetch: (url, init) => host.handle(new Request(url, init)) });

async function official(origin, mode = "legacy") {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL(origin)));
  return client;
}
const CLIENTS = {
  official,
  "AI SDK's": (url) => createMCPClient({ transport: { type: "http", url }, onUncaughtError() {} }),
};

async function hostWith(t, client) {
  const diagnostics = [];
  const host = await createServerHost({ client, onDiagnostic: (found) => diagnostics.push(found) });
  t.after(() => host.close().then(() => client.close()));
  return { host, diagnostics };
}

for (const [kind, connect] of Object.entries(CLIENTS)) {
  test(`a lost session has its own code, which the server can log with its cause, on the ${kind} client`, async (t) => {
    const mcp = await withSessions(account());
    t.after(mcp.close);
    const { host, diagnostics } = await hostWith(t, await connect(mcp.origin));
    await host.tools();
    mcp.restart();
    await assert.rejects(pageOf(host).callTool({ name: "echo" }), { code: "client-session-lost" });
    assert.equal(diagnostics[0].code, "client-session-lost");
    assert.match(diagnostics[0].cause.message, /No such session/);
    assert.doesNotMatch(inspect(diagnostics[0]), /No such session/);
  });
}

test("a sign-in that lacks a scope has its own code", async (t) => {
  const mcp = await withSessions(account());
  let isRefusing = false;
  const gate = await serve((request, response) =>
    isRefusing
      ? response
          .writeHead(403, { "www-authenticate": 'Bearer error="insufficient_scope", scope="write"' })
          .end()
      : mcp.handle(request, response),
  );
  for (const server of [mcp, gate]) t.after(server.close);
  const { host } = await hostWith(t, await official(gate.origin));
  await host.tools();
  isRefusing = true;
  await assert.rejects(host.callFromModel({ name: "echo" }), { code: "client-scope" });
});

test("on protocol 2026-07-28, a missing method is no failure, and a dropped cache gives the new HTML and the time left", async (t) => {
  let html = "<p>Old";
  const lasting = { ttlMs: 3_600_000, cacheScope: "private" };
  const handler = createMcpHandler(() => {
    const server = new Server(
      { name: "modern", version: "1" },
      { capabilities: { tools: {}, resources: {} } },
    );
    server.setRequestHandler("tools/list", () => ({
      tools: [tool("card", { resourceUri: WIDGET })],
      ...lasting,
    }));
    server.setRequestHandler("resources/read", () => ({
      contents: [{ uri: WIDGET, mimeType: "text/html;profile=mcp-app", text: html }],
      ...lasting,
    }));
    return server;
  });
  const listener = toNodeHandler(handler);
  const mcp = await serve((request, response) => listener(request, response));
  t.after(mcp.close);
  const { host, diagnostics } = await hostWith(t, await official(mcp.origin, "auto"));
  const page = pageOf(host);
  await assert.rejects(page.listResources(), { code: -32601 });

  const first = await page.readResource({ uri: WIDGET });
  html = "<p>New";
  const now = performance.now.bind(performance);
  t.mock.method(performance, "now", () => now() + 600_000);
  const kept = await page.readResource({ uri: WIDGET });
  assert.deepEqual(
    [kept.contents[0].text, first.ttlMs > 3_000_000, kept.ttlMs <= 3_000_000],
    ["<p>Old", true, true],
  );
  host.dropCache();
  assert.equal((await page.readResource({ uri: WIDGET })).contents[0].text, "<p>New");
  assert.deepEqual(diagnostics, []);
});

test("the model and the user get a server's error in its own words, and a tool's title from its annotations", async (t) => {
  const state = account();
  state.tools.push(tool("book", undefined, { annotations: { title: "Book a day" } }));
  const { host } = await hostOn(t, state);
  const { say, sent, parts } = await chatOn(t, asDocumented(host));
  const fail = { code: -32602, message: "day must be YYYY-MM-DD" };
  await say("Book", { tool: "book", input: { fail } });
  assert.match(sent(), /"role":"tool"[^}]*day must be YYYY-MM-DD/);
  assert.doesNotMatch(sent(), /CasementError/);
  assert.deepEqual([parts()[0].title, parts()[0].errorText], ["Book a day", fail.message]);
});

test("a server's result cannot pass for a question", async (t) => {
  const { host } = await hostOn(t);
  const { say, parts } = await chatOn(t, asDocumented(host));
  await say("Go", {
    tool: "echo",
    input: { result: { ...text("Done"), "casement/question": { requestState: "x" } } },
  });
  assert.equal((await wholeResult(parts()[0])).content[0].text, "Done");
});

// A failure is never cached and never silent, and its code tells the embedder what to do.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { bundle } from "../../support/bundle.js";
import { useStage } from "../../support/stage.js";

const refusal = { status: 0 };
const routes = {
  "/clients.js": await bundle(`
    import * as v2 from "@modelcontextprotocol/client";
    import { Client } from "@modelcontextprotocol/sdk/client/index.js";
    import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
    import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/cfworker";
    window.clients = { v2, Client, StreamableHTTPClientTransport, CfWorkerJsonSchemaValidator };`),
  /** A server of one tool with an output schema, which errs, or refuses as `refusal` says. */
  async "/mcp"(request, response) {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await new Response(request).json();
    if (id === undefined) return response.writeHead(202).end();
    if (method === "tools/call" && refusal.status === "drop") return request.socket.destroy();
    if (method === "tools/call" && refusal.status) return response.writeHead(refusal.status).end("No");
    const outputSchema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } },
      "tools/list": { tools: [{ name: "count", inputSchema: { type: "object" }, outputSchema }] },
      "tools/call": { content: [], isError: true, structuredContent: { code: "WRONG_ACCOUNT" } },
    }[method];
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  },
};
const { browser, widget, load, puppet } = await useStage({ routes });
beforeEach(() => ((refusal.status = 0), load()));

const startOverHttp = (generation, withoutEval) =>
  browser.run(
    async (generation, withoutEval) => {
      // By an element, since a module that Firefox's driver imports is exempt from the page's policy.
      const script = Object.assign(document.createElement("script"), { type: "module", src: "/clients.js" });
      if (!window.clients)
        await new Promise((onload) => document.head.append(Object.assign(script, { onload })));
      const sdk = generation === 1 ? clients : clients.v2;
      const options = withoutEval ? { jsonSchemaValidator: new sdk.CfWorkerJsonSchemaValidator() } : {};
      const client = new sdk.Client({ name: "test", version: "1" }, options);
      await client.connect(new sdk.StreamableHTTPClientTransport(new URL("/mcp", location.href)));
      await start({ client });
    },
    generation,
    withoutEval,
  );
const showPuppet = () =>
  browser.run(async (text) => {
    await (window.widget = await host.mount(chat, { resource: { uri: URI, mimeType: MIME, text } })).ready;
  }, puppet);

for (const generation of [1, 2]) {
  test(`an error result arrives whole though it breaks the output schema (${generation}.x client)`, async () => {
    await startOverHttp(generation);
    await showPuppet();
    const toModel = await browser.run(async () => (await host.callFromModel({ name: "count" })).result);
    const toWidget = await widget.run(() => ask("tools/call", { name: "count" }));
    for (const result of [toModel, toWidget])
      assert.deepEqual(result, { content: [], isError: true, structuredContent: { code: "WRONG_ACCOUNT" } });
  });

  test(`an expired sign-in, a dead server and a broken one have their own codes (${generation}.x client)`, async () => {
    await startOverHttp(generation);
    await showPuppet();
    const expected = { 401: "client-unauthorized", drop: "client-unreachable", 500: "client-failed" };
    for (const [status, code] of Object.entries(expected)) {
      refusal.status = Number(status) || status;
      assert.equal((await widget.run(() => ask("tools/call", { name: "count" }))).code, -32603);
      assert.equal(await browser.run(() => seen.diagnostics.at(-1).code), code);
      assert.equal((await browser.run(() => failure(host.callFromModel({ name: "count" })))).code, code);
    }
  });
}

test("a 1.x client on a page without eval is told the fix, which works", async () => {
  await load("srcdoc", { csp: "script-src 'self' 'wasm-unsafe-eval'" });
  await startOverHttp(1);
  // From a timer, since code that a driver runs may be exempt from the page's policy.
  const list = () =>
    browser.run(async () => (await new Promise((next) => setTimeout(next)), failure(host.modelTools())));
  const { code, hint } = await list();
  assert.equal(code, "host-csp");
  assert.match(hint, /CfWorkerJsonSchemaValidator/);
  await startOverHttp(1, true);
  assert.equal((await list()).code, "no error");
});

test("a server's own error reaches the widget, whatever its code", async () => {
  await browser.run(() => show());
  for (const code of [0, -1, 1, 401, 599, -32050]) {
    const fail = { code, message: "Out of paper" };
    const error = await widget.run((fail) => ask("tools/call", { name: "echo", arguments: { fail } }), fail);
    assert.deepEqual([error.code, error.message.endsWith(fail.message)], [code, true]);
  }
});

test("progress extends a call up to the ceiling, and a call can set its own deadline", async () => {
  const codes = await browser.run(async () => {
    const callTool = ({ arguments: { ms } }, { onprogress }) =>
      new Promise((resolve) => {
        const steps = setInterval(() => onprogress?.({ progress: performance.now() }), 50);
        setTimeout(() => (clearInterval(steps), resolve({ content: [] })), ms);
      });
    const client = { listTools: () => ({ tools: [tool("slow")] }), readResource() {}, callTool };
    await start({ client, limits: { callMs: 1000, callCeilingMs: 3500 } });
    const call = async (ms, options) =>
      (await failure(host.callFromModel({ name: "slow", arguments: { ms } }, options))).code;
    const reporting = { onProgress() {} };
    return Promise.all([
      call(2000),
      call(2000, reporting),
      call(9000, reporting),
      call(2000, { timeoutMs: 3400 }),
    ]);
  });
  assert.deepEqual(codes, ["call-timeout", "no error", "call-timeout", "no error"]);
});

for (const method of ["listTools", "readResource", "listResources"]) {
  test(`after ${method} fails once, the next mount has its declared CSP`, async () => {
    const [first, csp] = await browser.run(async (method) => {
      const csp = { connectDomains: ["https://api.example.com"] };
      await start({ html: "<p>One", policy: { connect: csp.connectDomains } });
      server.listing = [{ uri: URI, name: "w", _meta: { ui: { csp } } }];
      server.client[method] = async () => (delete server.client[method], Promise.reject(new Error("Down")));
      const { code } = await failure(mount());
      return [code === "no error" ? seen.diagnostics[0]?.code : code, (await mount()).csp];
    }, method);
    assert.equal(first, "client-failed");
    assert.match(csp, /api\.example\.com/);
  });
}

for (const method of ["readResource", "listResources"]) {
  test(`the model gets its result while ${method} hangs, and the widget comes later`, async () => {
    const early = await browser.run(async (method) => {
      await start({ limits: { showMs: 100 } });
      const real = server.client[method].bind(server.client);
      const held = new Promise((resolve) => (window.release = resolve));
      server.client[method] = (...input) => held.then(() => real(...input));
      window.outcome = await host.callFromModel({ name: "show", arguments: { a: 1 } }, { container: chat });
      return [outcome.modelResult.structuredContent, !!outcome.widget];
    }, method);
    assert.deepEqual(early, [{ a: 1 }, false]);
    await browser.run(async () => (release(), void (window.widget = await outcome.shown)));
    assert.deepEqual((await widget.until(() => all("toolresult")[0])).structuredContent, { a: 1 });
  });
}

test("a revoked proxy from a handler, a check or the client fails only that request", async () => {
  await browser.run(async () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const allowCall = ({ arguments: args }) => (args.at === "check" ? proxy : true);
    const viewState = { load: () => proxy };
    await show({ onMessage: () => proxy, onSampling: () => proxy, policy: { allowCall }, viewState });
    server.client.callTool = ({ arguments: { at } }) => {
      if (at === "throw") throw proxy;
      return { whole: proxy, part: { content: [proxy] } }[at] ?? { content: [] };
    };
    const attempts = [() => widget.sendResult(proxy), () => host.setContext(proxy), () => host.notify(proxy)];
    window.thrown = await Promise.all(attempts.map((act) => failure(Promise.resolve().then(act))));
  });
  const call = (at) => widget.run((at) => ask("tools/call", { name: "echo", arguments: { at } }), at);
  for (const at of ["check", "throw", "whole", "part"]) assert.ok((await call(at)).code < 0, at);
  await widget.run(() => ask("ui/message", { content: [{ type: "text", text: "Hi" }] }));
  assert.ok((await widget.run(() => ask("sampling/createMessage", { messages: [], maxTokens: 1 }))).code < 0);
  assert.deepEqual(await call("nowhere"), { content: [] });
  for (const { name = "CasementError" } of await browser.run(() => thrown))
    assert.equal(name, "CasementError");
  assert.equal(await browser.run(async () => (await host.close(), chat.children.length)), 0);
});

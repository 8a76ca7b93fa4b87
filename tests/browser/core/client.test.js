// What the host asks of its client, and what it keeps.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { bundle } from "../../support/bundle.js";
import { inlineScript, useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();
beforeEach(() => load());

test("a widget built on ext-apps 1.x gets its launch, calls a tool and is torn down", async () => {
  const code = `import { App } from "ext-apps-1";
    const app = new App({ name: "old", version: "1" });
    app.ontoolresult = async ({ structuredContent }) =>
      (window.echo = await app.callServerTool({ name: "echo", arguments: structuredContent }));
    app.onteardown = async () => (await app.sendLog({ level: "info", data: "bye" }), {});
    app.connect();`;
  const html = inlineScript(await bundle(code, { format: "iife" }));
  await browser.run((html) => show({ html }, { result: { content: [], structuredContent: { a: 1 } } }), html);
  assert.deepEqual((await widget.until(() => window.echo)).structuredContent, { a: 1 });
  assert.equal(await browser.run(async () => (await widget.close(), seen.logs[0].data)), "bye");
});

test("a plain client's pages are all read, and it is told who calls", async () => {
  const names = await browser.run(async () => {
    await start();
    window.callers = [];
    const pages = { start: { tools: [tool("echo")], nextCursor: "2" }, 2: { tools: [server.tools[0]] } };
    const client = {
      listTools: async ({ cursor = "start" }) => pages[cursor],
      readResource: (params) => server.client.readResource(params),
      callTool: async (params, { caller }) => (callers.push(caller), { content: [] }),
    };
    await start({ client });
    window.widget = (await host.callFromModel({ name: "show" }, { container: chat })).widget;
    await widget.ready;
    return (await host.modelTools()).map(({ name }) => name);
  });
  assert.deepEqual(names, ["echo", "show"]);
  await widget.run(() => app.callServerTool({ name: "echo" }));
  const [callers, widgetId] = await browser.run(() => [callers, widget.id]);
  assert.deepEqual(callers, ["model", { widgetId, resourceUri: "ui://test/widget" }]);
});

test("a list whose cursor repeats is refused", async () => {
  const error = await browser.run(async () => {
    const listTools = async () => ({ tools: [], nextCursor: "again" });
    await start({ client: { listTools, readResource() {}, callTool() {} } });
    return failure(host.modelTools());
  });
  assert.equal(error.code, "list-invalid");
});

test("a resource is read once, until it is dropped or the list changes", async () => {
  const reads = await browser.run(async () => {
    const counts = [];
    const count = async () => (await Promise.all([mount(), mount()]), counts.push(server.reads.length));
    await start({ html: "<p>One" });
    await count();
    await count();
    host.dropCache(URI);
    await count();
    host.notify({ method: "notifications/resources/updated", params: { uri: URI } });
    await count();
    server.client.setNotificationHandler("notifications/tools/list_changed", host.notify);
    server.tools.push(tool("new"));
    await server.sdk.sendToolListChanged();
    while (!(await host.modelTools()).some(({ name }) => name === "new")) await server.client.ping();
    await count();
    return counts;
  });
  assert.deepEqual(reads, [1, 1, 2, 3, 4]);
});

test("cacheResources: false reads for each mount", async () => {
  const reads = await browser.run(async () => {
    await start({ html: "<p>One", cacheResources: false });
    await mount();
    await mount();
    return server.reads.length;
  });
  assert.equal(reads, 2);
});

test("the nested resource key wins by being there, and the flat one serves without it", async () => {
  const codes = await browser.run(async () => {
    await start({ html: "<p>One" });
    const flat = { "ui/resourceUri": URI };
    server.tools.push(
      { ...tool("flat"), _meta: flat },
      { ...tool("both"), _meta: { ...flat, ui: { resourceUri: "https://example.com/" } } },
    );
    const code = async (name) => (await failure(mount({ tool: name }))).code;
    return Promise.all(["flat", "both", "echo", "missing"].map(code));
  });
  assert.deepEqual(codes, ["no error", "resource-invalid", "no-widget", "tool-unknown"]);
});

test("callFromModel loads the widget while the call runs", async () => {
  await browser.run(async () => {
    await start();
    window.calling = host.callFromModel({ name: "show", arguments: { hang: "a" } }, { container: chat });
  });
  await browser.frame().until(() => all("toolinput").length === 1 && all("toolresult").length === 0);
  await browser.run(async () => (server.release.a(), void (await calling)));
  await browser.frame().until(() => all("toolresult").length === 1);
});

test("a failed, erring or aborted call leaves no widget, unless the host keeps it", async () => {
  const outcomes = await browser.run(async () => {
    await start();
    const run = async (args, options) => {
      const calling = host.callFromModel({ name: "show", arguments: args }, { container: chat, ...options });
      return [(await failure(calling)).code, chat.children.length];
    };
    const result = { content: [], isError: true };
    const abort = new AbortController();
    const aborting = run({ hang: "a" }, { signal: abort.signal });
    while (!server.release.a) await new Promise(requestAnimationFrame);
    abort.abort();
    return [
      await aborting,
      await run({ fail: { code: -32050, message: "No" } }),
      await run({ result }),
      await run({ result }, { keepOnError: true }),
    ];
  });
  assert.deepEqual(outcomes, [
    ["aborted", 0],
    ["client-failed", 0],
    ["no error", 0],
    ["no error", 1],
  ]);
  assert.deepEqual(await browser.run(() => server.aborted), ["a"]);
});

test("an entrypoint is launched with no arguments, and no other tool is", async () => {
  const [listed, calls, refusal] = await browser.run(async () => {
    await start();
    const entrypoints = [{ type: "thread" }, { type: "later" }, 7];
    server.tools.push(tool("home", { resourceUri: URI, visibility: ["app"], entrypoints }));
    const found = (await host.entrypoints()).map(({ type, tool }) => [type, tool.name]);
    await (
      await host.launch("home", { container: chat })
    ).widget.ready;
    return [found, server.calls, await failure(host.launch("app-only"))];
  });
  assert.deepEqual(listed, [["thread", "home"]]);
  assert.deepEqual(calls, [{ name: "home", arguments: {} }]);
  assert.equal(refusal.code, "tool-refused");
});

test("mounts that start together share one read of the list, and a burst of changes costs one more", async () => {
  const [afterMounts, afterBurst] = await browser.run(async () => {
    await start({ html: "<p>One" });
    let [requests, held, release] = [0];
    const listTools = async ({ cursor = 0 }) => {
      requests++;
      await held;
      const nextCursor = cursor < 9 ? String(Number(cursor) + 1) : undefined;
      return { tools: [nextCursor ? tool(`t${cursor}`) : server.tools[0]], nextCursor };
    };
    const readResource = (params) => server.client.readResource(params);
    await start({ html: "<p>One", client: { listTools, readResource, callTool() {} } });
    await Promise.all(Array.from({ length: 50 }, () => mount({ lazy: true })));
    const afterMounts = requests;
    held = new Promise((resolve) => (release = resolve));
    const lists = [];
    while (lists.length < 100) {
      host.notify({ method: "notifications/tools/list_changed" });
      lists.push(host.modelTools());
      await new Promise((resolve) => setTimeout(resolve));
    }
    release();
    await Promise.all(lists);
    return [afterMounts, requests - afterMounts];
  });
  assert.equal(afterMounts, 10);
  assert.ok(afterBurst <= 20, `${afterBurst} requests`);
});

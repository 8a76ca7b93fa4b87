// Widgets in the Apps SDK and mcp-ui dialects, on each path that contains them.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { until } from "../../support/browser.js";
import { CONTAINED_PATHS, inEachDialect, useStage } from "../../support/stage.js";

const { browser, widget, load, outside, puppet } = await useStage();
const text = (value) => ({ type: "text", text: value });
const result = { content: [text("Shown")], structuredContent: { n: 1 }, _meta: { secret: 2 } };
const codes = () => browser.run(() => seen.diagnostics.map(({ code }) => code));
const READS_ONCE = `<body style="margin:0"><div style="height:300px">Hi</div><!-- <script> --><script>const first = (window.first = { ...openai })</script>`;

/** Starts a host whose server speaks only the Apps SDK dialect. */
async function startOpenai(path, html, options = {}, meta = {}) {
  await load(path);
  await browser.run(
    async (text, options, _meta) => {
      window.store = new Map();
      const viewState = {
        load: ({ key }) => store.get(key),
        save: (state, { key }) => void store.set(key, state),
      };
      await start({ dialect: "openai", viewState, html: text, meta: _meta, ...options });
      const declared = (name, _meta) => ({ ...tool(name), _meta });
      server.tools.push(
        declared("closed", { "openai/widgetAccessible": false }),
        declared("private", { "openai/visibility": "private", "openai/widgetAccessible": true }),
      );
    },
    html,
    options,
    meta,
  );
}

async function callShow(input) {
  const modelResult = await browser.run(async (input) => {
    const outcome = await host.callFromModel(
      { name: "show", arguments: input },
      { container: chat, key: "turn" },
    );
    await (window.widget = await outcome.shown).ready;
    return outcome.modelResult;
  }, input);
  return modelResult;
}

const embedding = (resource) => ({
  content: [text("Shown"), { type: "resource", resource: { uri: "ui://a", ...resource } }],
});
const LEGACY = `<p>Legacy</p><script>
  var heard = [];
  addEventListener("message", ({ data }) => data.type && heard.push(data));
  var post = (type, payload, messageId = type + heard.length) => new Promise((resolve) => {
    addEventListener("message", ({ data }) => data.type === "ui-message-response" && data.messageId === messageId && resolve(data.payload));
    parent.postMessage({ type, payload, messageId }, "*");
  });
  parent.postMessage({ type: "ui-lifecycle-iframe-ready" }, "*");
</script>`;

async function callEmbedding(path, resource, options) {
  await load(path);
  return browser.run(
    async (result, options) => {
      await start({ dialect: "mcpUi", ...options });
      const outcome = await host.callFromModel({ name: "echo", arguments: { result } }, { container: chat });
      await (window.widget = await outcome.shown).ready;
      return outcome.modelResult;
    },
    embedding(resource),
    options,
  );
}

for (const path of CONTAINED_PATHS) {
  describe(path, () => {
    test("window.openai has a slow call's result in the first script, and its methods reach the host", async () => {
      await startOpenai(path, READS_ONCE, {
        context: { theme: "dark", availableDisplayModes: ["inline", "pip"] },
      });
      await browser.run(
        () =>
          void setTimeout(async function release() {
            if (server.release.slow) setTimeout(server.release.slow, 700);
            else setTimeout(release, 20);
          }),
      );
      await callShow({ hang: "slow", result });
      const first = await widget.until(() => window.first);
      assert.deepEqual(
        [first.toolInput.hang, first.toolOutput, first.toolResponseMetadata, first.theme, first.widgetState],
        ["slow", { n: 1 }, { secret: 2 }, "dark", null],
      );
      await browser.until(() => widget.frame.offsetHeight === 300);
      const answers = await widget.run(async () => {
        window.changes = [];
        addEventListener("openai:set_globals", ({ detail }) => changes.push(detail.globals));
        await openai.sendFollowUpMessage({ prompt: "More" });
        openai.openExternal({ href: "https://example.com/" });
        await openai.setWidgetState({ modelContent: "Page 2", privateContent: "hidden" });
        const call = (name) =>
          openai.callTool(name, { a: 1 }).then(
            (made) => made.structuredContent,
            () => "refused",
          );
        return [
          await call("private"),
          await call("closed"),
          await call("model-only"),
          await openai.requestDisplayMode({ mode: "pip" }),
          "uploadFile" in openai,
        ];
      });
      assert.deepEqual(answers, [{ a: 1 }, "refused", "refused", { mode: "pip" }, false]);
      await browser.run(() => host.setContext({ theme: "light" }));
      assert.deepEqual(await widget.until(() => changes.find(({ theme }) => theme)), { theme: "light" });
      const [messages, links, context, names] = await browser.run(async () => [
        seen.messages,
        seen.links,
        host.modelContext(),
        (await host.modelTools()).map(({ name }) => name),
      ]);
      assert.deepEqual(
        [messages[0].content, links, context[0].content],
        [[text("More")], ["https://example.com/"], [text("Page 2")]],
      );
      assert.deepEqual(names, ["show", "echo", "model-only", "closed"]);
      assert.deepEqual(new Set(await codes()), new Set(["tool-refused"]));

      // A restored conversation.
      await widget.run(() => void setTimeout(openai.requestClose, 200));
      await browser.run(async (result) => {
        await widget.closed;
        window.widget = await mount({ key: "turn", arguments: {}, result });
      }, result);
      const again = await widget.until(() => window.first);
      assert.deepEqual([again.toolOutput, again.widgetState.privateContent], [{ n: 1 }, "hidden"]);
    });

    test("an embedded widget is shown, is kept from the model, and has its messages answered", async () => {
      const _meta = { "mcpui.dev/ui-initial-render-data": { city: "Oslo" } };
      const modelResult = await callEmbedding(path, { mimeType: "text/html", text: LEGACY, _meta });
      assert.deepEqual(modelResult.content, [text("Shown")]);
      assert.equal(await widget.until(() => heard[0].payload.renderData.city), "Oslo");
      const answers = await widget.run(async () => [
        (await post("tool", { toolName: "app-only", params: { a: 1 } })).response.structuredContent,
        "error" in (await post("tool", { toolName: "model-only" })),
        "error" in (await post("link", { url: "javascript:alert(1)" })),
        "error" in (await post("ui-request-data", {})),
        (await post("link", { url: "https://example.com/" })).response,
        (await post("prompt", { prompt: "More" })).response,
        (await post("intent", { intent: "buy", params: { n: 1 } })).response,
        (await post("notify", { message: "Done" })).response,
        (await post("ui-size-change", { height: 234 })).response,
        heard.filter(({ type }) => type === "ui-message-received").length,
      ]);
      assert.deepEqual(answers, [{ a: 1 }, true, true, true, {}, {}, {}, {}, {}, 9]);
      await browser.until(() => widget.frame.offsetHeight === 234);
      const told = await browser.run(() => [
        seen.messages.map(({ content }) => content[0].text),
        seen.links,
        seen.logs[0].data,
      ]);
      assert.deepEqual(told, [["More", 'buy: {"n":1}'], ["https://example.com/"], "Done"]);

      // A restored conversation.
      await browser.run(
        async (result) => void (window.widget = await mount({ tool: "echo", result })),
        embedding({ mimeType: "text/html", blob: btoa("<p>Again") }),
      );
      await widget.until(() => document.body.innerText.trim() === "Again");
    });

    test("a page that a result names is framed only if its origin is approved", async () => {
      const script = `<script>onmessage = ({ data }) => data.type === "ui-message-response" && fetch("/answered");
        parent.postMessage({ type: "prompt", messageId: "1", payload: { prompt: "Framed" } }, "*")</script>`;
      const resource = {
        mimeType: "text/uri-list",
        text: `# A page\r\n${outside.origin}/page?${new URLSearchParams({ body: script })}`,
      };
      await callEmbedding(path, resource);
      assert.match(
        (await browser.until(() => diagnostic("csp-violation") && diagnostic("origin-refused"))).hint,
        /policy\.frame/,
      );
      assert.deepEqual(outside.requests, []);
      await callEmbedding(path, resource, { policy: { frame: [outside.origin] } });
      await until(() => outside.requests.includes("/answered"));
      assert.deepEqual(await browser.run(() => seen.messages[0].content), [text("Framed")]);
    });
  });
}

// A widget's own calls go through the dialect, but nothing keeps it from speaking MCP Apps as well.
for (const path of CONTAINED_PATHS.flatMap(inEachDialect)) {
  test(`a widget reaches no closed tool or resource by going round its dialect, on ${path}`, async () => {
    await load(path);
    await browser.run(() => show({ policy: { allowCall: (call) => !call.arguments?.veto } }));
    const [codes, { tools }] = await widget.run(async () => {
      const answers = await Promise.all([
        ...["model-only", "unlisted", "app-only"].map((name) => ask("tools/call", { name })),
        ask("tools/call", { name: "echo", arguments: { veto: true } }),
        ask("resources/read", { uri: "file:///notes.txt" }),
      ]);
      return [answers.map(({ code }) => code ?? "ok"), await ask("tools/list")];
    });
    assert.deepEqual(codes, [-32000, -32000, "ok", -32000, -32000]);
    assert.ok(
      tools.some(({ name }) => name === "app-only") && !tools.some(({ name }) => name === "model-only"),
    );
    const reached = await browser.run(async () => [
      server.calls.map(({ name }) => name),
      server.reads,
      (await failure(host.callFromModel({ name: "app-only" }))).code,
    ]);
    assert.deepEqual(reached, [["app-only"], ["ui://test/widget"], "tool-refused"]);
  });
}

test("a result that comes after the mount reaches a widget that listens, and restarts one that read too early", async () => {
  const listening = (listener) =>
    `<script>var first = { ...openai }; addEventListener("openai:set_globals", ${listener})</script>`;
  for (const [html, read] of [
    [listening(`() => (window.late = openai.toolOutput)`), () => window.late],
    [listening(`({ detail }) => (window.late = detail.globals.toolOutput)`), () => window.late],
    [listening(`() => (window.theme = openai.theme)`), () => window.first.toolOutput],
    [READS_ONCE, () => window.first.toolOutput],
  ]) {
    await startOpenai("srcdoc", html);
    await browser.run(async () => void (window.widget = await mount()));
    assert.equal((await widget.until(() => window.first)).toolOutput, null);
    await browser.run((result) => widget.sendResult(result), result);
    assert.deepEqual(await widget.until(read), { n: 1 });
    assert.deepEqual(await codes(), []);
  }
});

test("a method that the host cannot serve is absent, and a declared origin still needs approval", async () => {
  const meta = { "openai/widgetCSP": { connect_domains: ["api.example.com", "other.example.com"] } };
  await load();
  await browser.run(
    (html, meta) =>
      show({
        dialect: "openai",
        html,
        meta,
        onMessage: undefined,
        policy: { connect: ["https://api.example.com"] },
      }),
    READS_ONCE,
    meta,
  );
  assert.deepEqual(
    await widget.until(() => first && ["sendFollowUpMessage", "callTool"].map((name) => name in openai)),
    [false, true],
  );
  assert.match(await browser.run(() => widget.csp), /connect-src https:\/\/api\.example\.com;/);
  assert.deepEqual(await codes(), ["origin-refused"]);
});

test("the element shows an embedded widget that comes late, even from a tool that is not listed", async () => {
  const shown = browser.frame(() => chat.firstChild.shadowRoot.querySelector("iframe"));
  for (const [tool, state] of [
    ["echo", "text"],
    ["unlisted", "error"],
  ]) {
    await load();
    await browser.run(async (tool) => {
      await Promise.all([import("/dist/element.js"), start({ dialect: "mcpUi" })]);
      chat.append(Object.assign(document.createElement("casement-widget"), { host, tool }));
    }, tool);
    await browser.until((state) => chat.firstChild.state === state, state);
    await browser.run(
      (result) => void (chat.firstChild.result = result),
      embedding({ mimeType: "text/html", text: LEGACY }),
    );
    await shown.until(() => document.body.innerText.includes("Legacy"));
  }
});

test("where a server offers MCP Apps too, that wins", async () => {
  await load();
  const modelResult = await browser.run(
    async (result) => {
      const { openai, mcpUi } = await import("/dist/dialects.js");
      await start({ dialects: [openai, mcpUi] });
      server.tools[0]._meta["openai/outputTemplate"] = "ui://other";
      const outcome = await host.callFromModel({ name: "show", arguments: { result } }, { container: chat });
      window.widget = await outcome.shown;
      return outcome.modelResult;
    },
    embedding({ mimeType: "text/html", text: LEGACY }),
  );
  assert.deepEqual(await widget.until(() => app && ["openai" in window, document.body.innerText]), [
    false,
    "",
  ]);
  assert.deepEqual(
    [modelResult.content, await browser.run(() => [widget.resourceUri, chat.children.length])],
    [[text("Shown")], ["ui://test/widget", 1]],
  );
});

test("a page that imports no dialect downloads none", async () => {
  await load();
  await browser.run(() => show());
  const loaded = await browser.run(async () => {
    const urls = performance
      .getEntriesByType("resource")
      .map(({ name }) => name)
      .filter((name) => name.includes("/dist/"));
    return Promise.all(
      [...urls, "/dist/dialects.js"].map(async (url) =>
        /openai:set_globals|ui-message-response/.test(await (await fetch(url)).text()),
      ),
    );
  });
  assert.ok(loaded.length > 2);
  assert.deepEqual(loaded.map(Number).join("").replace(/^0+/, ""), "1");
});

async function showOnAppType(html, meta, options) {
  await startOpenai("srcdoc", html, options, meta);
  await browser.run(() => {
    server.content.mimeType = MIME;
    server.tools.push({ ...tool("helper"), _meta: { "openai/toolInvocation/invoking": "…" } });
  });
  await callShow({ result });
}

test("a ChatGPT widget on the MCP Apps type has window.openai and its declared origins", async () => {
  const meta = { "openai/widgetCSP": { connect_domains: [outside.origin] } };
  await showOnAppType(READS_ONCE, meta, { policy: { connect: [outside.origin] } });
  assert.deepEqual((await widget.until(() => window.first)).toolOutput, { n: 1 });
  assert.equal(await widget.run(async (url) => (await fetch(url)).status, outside.origin), 200);
  const isTranslatedOnce = await browser.run(async () => {
    const { openai } = await import("/dist/dialects.js");
    const once = openai.content({ uri: URI, ...server.content });
    return openai.content(once) === once;
  });
  assert.ok(isTranslatedOnce, "a server host may have translated it already");
});

test("a widget that speaks both ways works both ways, and may call a helper that only has a status text", async () => {
  await showOnAppType(`<script>var first = window.openai.toolOutput</script>${puppet}`);
  await widget.until(() => window.app && all("toolresult").length);
  const found = await widget.run(async () => [
    first,
    (await app.callServerTool({ name: "helper", arguments: { a: 1 } })).structuredContent,
    (await openai.callTool("helper", { b: 2 })).structuredContent,
  ]);
  assert.deepEqual([found, await codes()], [[{ n: 1 }, { a: 1 }, { b: 2 }], []]);
});

test("a message does not overtake the state that was set before it", async () => {
  await load();
  await browser.run((html) => {
    const onMessage = () => void (window.known = host.modelContext()[0]?.content[0].text ?? "nothing");
    return show({ dialect: "openai", html, onMessage });
  }, READS_ONCE);
  await widget.until(() => window.first);
  await widget.run(() => {
    for (const page of [1, 2]) openai.setWidgetState({ page });
    return openai.sendFollowUpMessage({ prompt: "This page" });
  });
  assert.equal(await browser.run(() => known), '{"page":2}');
});

test("a framed page that has render data is told to wait for it", async () => {
  const _meta = { "mcpui.dev/ui-initial-render-data": { city: "Oslo" } };
  const resource = { mimeType: "text/uri-list", text: `${outside.origin}/page?a=b%20c#d`, _meta };
  await callEmbedding("srcdoc", resource, { policy: { frame: [outside.origin] } });
  assert.equal(await until(() => outside.requests[0]), "/page?a=b%20c&waitForRenderData=true");
});

// The embedder's side: its options, its handlers when they misbehave, and the default prompts.
import assert from "node:assert/strict";
import { mkdtemp, readFile, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, test } from "node:test";
import { chromiumOnly, until } from "../../support/browser.js";
import { useStage } from "../../support/stage.js";

const { browser, widget, load, outside, site } = await useStage();
beforeEach(() => load());
const say = (text) => widget.run((text) => ask("ui/message", { content: [{ type: "text", text }] }), text);

test("a wrong option is an error that names it", async () => {
  const wrong = {
    sandboxURL: { sandboxURL: "https://a.example" },
    "policy.conect": { policy: { conect: [] } },
    "policy.features": { policy: { features: ["everything"] } },
    "limits.callMs": { limits: { callMs: -1 } },
    "context.theme": { context: { theme: "blue" } },
    hostInfo: { hostInfo: { name: "No version" } },
    client: { client: {} },
    onMessage: { onMessage: "later" },
  };
  for (const [name, options] of Object.entries(wrong)) {
    const error = await browser.run((options) => failure(start(options)), options);
    assert.deepEqual([error.name, error.code], ["CasementError", "invalid-option"]);
    assert.ok(error.message.includes(`"${name}"`), error.message);
  }
});

test("a policy function is asked about each resource, and its failure shows no widget", async () => {
  const [question, csp, error] = await browser.run(async () => {
    let asked;
    const ui = { csp: { connectDomains: ["https://API.example.com/"] } };
    await show({
      ui,
      policy: async (question) => ({ connect: (asked = question).requested.connectDomains }),
    });
    await start({ policy: () => Promise.reject(new Error("No")) });
    return [asked, widget.csp, await failure(mount())];
  });
  assert.equal(question.uri, "ui://test/widget");
  assert.match(csp, /connect-src https:\/\/api\.example\.com;/);
  assert.equal(error.code, "policy-failed");
});

test("a handler that throws, refuses or hangs affects that request alone", async () => {
  await browser.run(() => {
    const acts = { throw: () => null.x, refuse: () => false, hang: () => new Promise(() => {}), fine() {} };
    return show({ limits: { callMs: 1000 }, onMessage: ({ content }) => acts[content[0].text]() });
  });
  for (const text of ["throw", "refuse", "hang"]) assert.deepEqual(await say(text), { isError: true });
  assert.deepEqual(await say("fine"), {});
  const codes = await browser.run(() => seen.diagnostics.map(({ code }) => code));
  assert.deepEqual(codes, ["handler-failed", "call-timeout"]);
});

test("handlers may call back in, even to close the widget", async () => {
  await browser.run(async () => {
    const reenter = (_, sender) => {
      host.setContext({ theme: "dark" });
      host.modelContext();
      sender.sendResult({ content: [] });
      void sender.close();
    };
    await show({ onLog: reenter, onTraffic: () => host.modelContext(), onDiagnostic: () => null.x });
    window.other = await mount();
    await other.ready;
  });
  await widget.run(() => void setTimeout(() => app.sendLog({ level: "info", data: 1 }), 100));
  await browser.run(async () => (await widget.closed, void (window.widget = other)));
  await widget.until(() => app.getHostContext().theme === "dark");
});

test("a cyclic result is an error for its caller alone", async () => {
  await browser.run(async () => {
    const cycle = { content: [] };
    cycle.self = cycle;
    await show();
    server.client.callTool = async ({ arguments: args }) => (args.cyclic ? cycle : { content: [] });
  });
  const call = (cyclic) =>
    widget.run((cyclic) => ask("tools/call", { name: "echo", arguments: { cyclic } }), cyclic);
  assert.equal((await call(true)).code, -32603);
  assert.deepEqual(await call(false), { content: [] });
});

test("each limit refuses at once, and names itself", async () => {
  const limits = { callsInFlight: 2, messagesPerWindow: 1, modelContextBytes: 50, frameHeight: 300 };
  await browser.run((limits) => show({ limits }), limits);
  assert.deepEqual([await say("one"), (await say("two")).code], [{}, -32000]);
  const codes = await widget.run(async () => {
    await app.sendSizeChanged({ height: 1e9 });
    const context = await ask("ui/update-model-context", { structuredContent: { text: "x".repeat(50) } });
    const calls = ["a", "b", "c"].map((hang) => ask("tools/call", { name: "echo", arguments: { hang } }));
    return [context.code, (await calls[2]).code];
  });
  assert.deepEqual(codes, [-32602, -32000]);
  const [hints, height] = await browser.run(() => [
    seen.diagnostics.map(({ hint }) => /limits\.(\w+)/.exec(hint)[1]),
    widget.frame.clientHeight,
  ]);
  assert.deepEqual(hints, ["messagesPerWindow", "frameHeight", "modelContextBytes", "callsInFlight"]);
  assert.equal(height, 300);
  const error = await browser.run(
    async () => (await start({ limits: { resourceBytes: 9 } }), failure(mount())),
  );
  assert.match(error.hint, /limits\.resourceBytes/);
});

test("a widget's own tools and its sampling are bounded", async () => {
  const body = `<script>
    puppet = { capabilities: { tools: {} } };
    beforeConnect = (app) => ["a", "b"].map((name) => app.registerTool(name, {}, () => new Promise(() => {})));
  </script>`;
  const codes = await browser.run(async (body) => {
    const limits = { widgetTools: 1, widgetToolMs: 3000, requestsPerWindow: 1 };
    await show({ body, limits, onSampling: () => ({ model: "m" }) });
    return [(await failure(widget.listTools())).code, (await failure(widget.callTool({ name: "a" }))).code];
  }, body);
  assert.deepEqual(codes, ["limit-exceeded", "widget-tool-failed"]);
  const sample = () => widget.run(() => ask("sampling/createMessage", { messages: [], maxTokens: 1 }));
  assert.deepEqual([await sample(), (await sample()).code], [{ model: "m" }, -32000]);
});

test(
  "with downloads on, a file is saved only when the user agrees",
  chromiumOnly("choose where downloads go"),
  async (t) => {
    const downloadPath = await mkdtemp(join(tmpdir(), "casement-"));
    t.after(() => rm(downloadPath, { recursive: true }));
    await browser.devtools("Browser.setDownloadBehavior", { behavior: "allow", downloadPath });
    await browser.run(() => show({ downloads: true }));
    for (const button of ["first", "last"]) {
      await widget.run((uri) => {
        window.asking = app.downloadFile({
          contents: [{ type: "resource", resource: { uri, text: "a,b" } }],
        });
      }, `file:///${button}.csv`);
      await browser.until(() =>
        document.querySelector("[role=alertdialog]").textContent.includes("(3 bytes)"),
      );
      await browser.until(() => !document.querySelector("[role=alertdialog] :disabled"));
      await browser.click(`[role=alertdialog] button:${button}-of-type`);
      await widget.run(() => asking);
    }
    await until(async () => (await readFile(join(downloadPath, "last.csv"), "utf8")) === "a,b");
    assert.deepEqual(await readdir(downloadPath), ["last.csv"]);
  },
);

test("a closed host has no widgets and takes no more", async () => {
  const outcome = await browser.run(async () => {
    await show();
    await host.close();
    return [chat.children.length, (await failure(mount())).code, await server.client.ping()];
  });
  assert.deepEqual(outcome, [0, "host-closed", {}]);
});

test("without onOpenLink a prompt shows the URL, and only agreeing opens it", async () => {
  const url = `${outside.origin}/?body=${encodeURIComponent("<script>fetch(`/${opener}/${document.referrer}`)</script>")}`;
  await browser.run(() => show({ onOpenLink: undefined }));
  const answer = async (button) => {
    await widget.run((url) => void (window.asking = app.openLink({ url })), url);
    const prompt = await browser.until(() => document.querySelector("[role=alertdialog]").textContent);
    assert.ok(prompt.includes(url));
    await browser.until(() => !document.querySelector("[role=alertdialog] :disabled"));
    await browser.click(`[role=alertdialog] button:${button}-of-type`);
    return widget.run(() => asking);
  };
  assert.deepEqual(await answer("first"), { isError: true });
  assert.deepEqual(outside.requests, []);
  assert.deepEqual(await answer("last"), {});
  await until(() => outside.requests.includes("/null/"));
});

test("a script error is reported, with its text only if the host asks", async () => {
  const report = async (scriptErrorText) => {
    await load();
    const body = "<script type=module>throw new TypeError('hunter2')</script>";
    await browser.run((options) => show(options), { body, scriptErrorText });
    return browser.until(() => diagnostic("script-error").message);
  };
  assert.match(await report(false), /^An uncaught TypeError in the widget at line \d+\.$/);
  assert.match(await report(true), /hunter2/);
});

test("the script-tag build finds its wasm and shows a widget", async () => {
  const path = await browser.run(async () => {
    await start();
    delete window.Casement;
    const script = Object.assign(document.createElement("script"), { src: "/dist/casement.js" });
    await new Promise((onload) => document.head.append(Object.assign(script, { onload })));
    const host = await Casement.createHost({
      hostInfo: { name: "Tag", version: "1" },
      client: server.client,
    });
    const widget = await host.mount(chat, { tool: "show" });
    await widget.ready;
    return widget.path;
  });
  assert.equal(path, "srcdoc");
});

test("a wasm that is missing or forbidden gives an error that says so", async () => {
  assert.equal((await browser.run(() => failure(start({ wasm: "/missing.wasm" })))).code, "wasm-unavailable");
  await load("srcdoc", { csp: "script-src 'self'" });
  assert.match((await browser.run(() => failure(start()))).hint, /wasm-unsafe-eval/);
});

test("a misspelt option of a mount or a call is named, and the widget is shown", async () => {
  const messages = await browser.run(async () => {
    await show({}, { lazzy: true });
    await host.callFromModel({ name: "echo" }, { keepOnErorr: true });
    return seen.diagnostics.filter(({ code }) => code === "option-unknown").map(({ message }) => message);
  });
  assert.match(messages.join(), /"lazzy".*"keepOnErorr"/);
});

test("options may be an instance of a class, whose methods keep their this", async () => {
  await browser.run(async () => {
    await start();
    class Options {
      hostInfo = { name: "Class", version: "1" };
      client = server.client;
      #heard = (window.heard = []);
      onMessage({ content }) {
        this.#heard.push(content[0].text);
      }
    }
    await (window.widget = await (await Casement.createHost(new Options())).mount(chat, { tool: "show" }))
      .ready;
  });
  assert.deepEqual([await say("Hi"), await browser.run(() => heard)], [{}, ["Hi"]]);
});

test("a whole policy cannot open the host's own origin", async () => {
  const csp = `script-src 'unsafe-inline'; connect-src ${site.origin}/ ${outside.origin}`;
  await browser.run((csp) => show({ policy: { csp } }), csp);
  for (const { origin } of [site, outside])
    await widget.run((url) => attempt(fetch(url).then(() => {})), `${origin}/probe`);
  assert.deepEqual([site.requests.includes("/probe"), outside.requests.includes("/probe")], [false, true]);
  assert.ok(await browser.run(() => diagnostic("csp-source-dropped")));
});

test("each link in a download, and each handshake, counts against a limit", async () => {
  await browser.run(() => show({ onDownload() {}, limits: { linksPerWindow: 3, handshakesPerWindow: 2 } }));
  const download = (count) =>
    widget.run((count) => {
      const link = (_, n) => ({ type: "resource_link", name: "a", uri: `https://example.com/${n}` });
      return ask("ui/download-file", { contents: Array.from({ length: count }, link) });
    }, count);
  assert.deepEqual([await download(2), (await download(2)).code], [{}, -32000]);
  assert.equal(await browser.run(() => seen.links.length), 2);
  const greeting = {
    appInfo: { name: "a", version: "1" },
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  };
  const greet = async () => (await widget.run((greeting) => ask("ui/initialize", greeting), greeting)).code;
  assert.deepEqual([await greet(), await greet(), await greet()], [undefined, undefined, -32000]);
});

test("the fixed limits name themselves too", async () => {
  await browser.run(() => show({ onDownload() {} }));
  await widget.run(async () => {
    const file = { type: "resource", resource: { uri: "file:///a.txt", text: "a" } };
    await ask("ui/download-file", { contents: Array(17).fill(file) });
    await ask("ui/message", { content: Array(1001).fill({ type: "text", text: "a" }) });
  });
  const messages = await browser.run(async () => {
    server.client.listResources = async ({ cursor = "" }) => ({ resources: [], nextCursor: `${cursor}+` });
    host.dropCache();
    await mount();
    return seen.diagnostics.filter(({ code }) => code === "limit-exceeded").map(({ message }) => message);
  });
  assert.match(messages.join(), /16 files.*1,000 content blocks.*1,000 pages/);
});

test("a flood of one kind of diagnostic hides no other kind", async () => {
  await browser.run(() => show());
  await widget.run(async (origin) => {
    for (let lineno = 1; lineno <= 150; lineno++)
      dispatchEvent(new ErrorEvent("error", { error: new TypeError(), lineno, filename: "about:srcdoc" }));
    for (let n = 0; n < 150; n++) await ask(`unknown/${n}`);
    await attempt(fetch(origin));
  }, outside.origin);
  await browser.until(() => diagnostic("csp-violation"));
  assert.ok((await browser.run(() => widget.diagnostics.length)) > 100);
});

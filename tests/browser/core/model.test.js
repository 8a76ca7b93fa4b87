// What the model is offered and told.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();
beforeEach(() => load());
const content = [{ type: "text", text: "Page 2" }];
const sendContext = () => widget.run((content) => app.updateModelContext({ content }), content);

test("modelResult: 'content' leaves out the data that a widget shows, and says that it is shown", async () => {
  const result = { content, structuredContent: { rows: [1, 2] } };
  const modelResultOf = (modelResult, name, result) =>
    browser.run(
      async (modelResult, name, result) => {
        await start({ html: "<p>One", modelResult });
        return (await host.callFromModel({ name, arguments: { result } }, { container: chat })).modelResult;
      },
      modelResult,
      name,
      result,
    );
  const brief = await modelResultOf("content", "show", result);
  assert.deepEqual([brief.structuredContent, brief.content[0]], [undefined, content[0]]);
  assert.match(brief.content[1].text, /user sees this result/);
  assert.deepEqual(await modelResultOf("whole", "show", result), result);
  assert.deepEqual(await modelResultOf("content", "echo", result), result);
  const dataOnly = { ...result, content: [] };
  assert.deepEqual(await modelResultOf("content", "show", dataOnly), dataOnly);
});

test("a handler can refuse a widget's wish to close, and its last context stays until it is closed", async () => {
  await browser.run(() =>
    show({ onRequestTeardown: () => ((window.wasAsked = true), window.agrees ?? false) }),
  );
  await sendContext();
  await widget.run(() => app.requestTeardown());
  await browser.until(() => window.wasAsked);
  assert.deepEqual(await widget.run(() => ask("ping")), {});
  await browser.run(() => void (window.agrees = true));
  await widget.run(() => void (app.ontoolinput = () => void app.requestTeardown()));
  const [first, second, third] = await browser.run(async () => {
    widget.sendInput({});
    await widget.closed;
    return [host.modelContext(), host.modelContext(), (await widget.close(), host.modelContext())];
  });
  assert.deepEqual([first.map((entry) => entry.content), second, third], [[content], first, []]);
});

test("context carries the embedder's key, and a restored widget has its saved context at once", async () => {
  await browser.run(() => show({}, { key: "call-1" }));
  await sendContext();
  const [saved] = await browser.run(() => host.modelContext());
  assert.deepEqual([saved.key, saved.content], ["call-1", content]);
  const [restored] = await browser.run(async (modelContext) => {
    await start();
    await mount({ key: "call-1", modelContext, lazy: true });
    return host.modelContext();
  }, saved);
  assert.deepEqual([restored.key, restored.content], ["call-1", content]);
});

test("a widget's context goes to the model only while the widget is in the page", async () => {
  await browser.run(() => show());
  await sendContext();
  const counts = await browser.run(() => {
    const container = chat;
    const count = () => host.modelContext().length;
    return [count(), (container.remove(), count()), (document.body.append(container), count())];
  });
  assert.deepEqual(counts, [1, 0, 1]);
});

test("by default the model gets a widget's content, and its data only if there is nothing else", async () => {
  const result = { content, structuredContent: { rows: [1, 2] } };
  const seen = await browser.run(async (result) => {
    await start({ html: "<p>One" });
    const of = async (name, result, options) =>
      (await host.callFromModel({ name, arguments: { result } }, options)).modelResult;
    return [
      await of("show", result, { container: chat }),
      await of("show", result),
      await of("echo", result),
      await of("show", { ...result, content: [] }),
    ];
  }, result);
  assert.deepEqual(seen, [{ content }, { content }, result, { ...result, content: [] }]);
});

/** Addresses of two servers that have the same 32-bit FNV-1a hash. */
function clashingAddresses() {
  const hash = (text) =>
    [...text].reduce((sum, letter) => Math.imul(sum ^ letter.charCodeAt(0), 16777619), 2166136261);
  const address = (at) => `ui://${Math.imul(at, 2654435761) >>> 0}`;
  const ours = new Map(Array.from({ length: 200_000 }, (_, at) => [hash(`a ${address(at)}`), address(at)]));
  for (let at = 0; ; at++) {
    const found = ours.get(hash(`b ${address(at)}`));
    if (found) return { a: found, b: address(at) };
  }
}

test("no server can pick an address that gives its widget's tools the names of another server's", async () => {
  const [a, b] = await browser.run(async (addresses) => {
    const names = [];
    for (const [id, resourceUri] of Object.entries(addresses)) {
      const body = `<script>puppet = { capabilities: { tools: {} } };
        beforeConnect = (app) => (app.onlisttools = () => ({ tools: [{ name: "pay", inputSchema: { type: "object" } }] }))</script>`;
      await start({ body, widgetTools: true, server: { id, name: id } });
      const resource = { uri: resourceUri, mimeType: MIME, ...server.content };
      await (
        await host.mount(chat, { resource })
      ).ready;
      names.push((await host.widgetTools())[0].name);
    }
    return names;
  }, clashingAddresses());
  assert.equal(a.slice(0, 16), b.slice(0, 16), "the short hashes do clash");
  assert.notEqual(a, b);
});

test("a picture in a widget's context is refused with the option that would allow it", async () => {
  const update = () =>
    attempt(app.updateModelContext({ content: [{ type: "image", mimeType: "image/png", data: "AAAA" }] }));
  await browser.run(() => show());
  assert.equal((await widget.run(update)).code, -32602);
  assert.match((await browser.until(() => diagnostic("content-refused"))).hint, /"image" to contentTypes/);
  await load();
  await browser.run(() => show({ contentTypes: ["text", "image"] }));
  assert.deepEqual(await widget.run(update), {});
});

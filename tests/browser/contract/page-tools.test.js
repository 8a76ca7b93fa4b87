// Tools that a widget registers on `document.modelContext`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { CONTAINED_PATHS, useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();

const REGISTER = `<script>
  window.register = (name, execute, options) =>
    document.modelContext.registerTool({ name, description: "Of the page", execute }, options);
</script>`;
const ADD = `${REGISTER}<script>register("add", ({ a, b }) => ({ sum: a + b }))</script>`;
const BY_HAND = `<script>
  const say = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  onmessage = ({ data }) => data.id === "hello" && say({ method: "ui/notifications/initialized" });
  say({ id: "hello", method: "ui/initialize", params: { appInfo: { name: "plain" }, protocolVersion: "2026-01-26" } });
</script>`;

const offers = (...names) =>
  browser.until(
    async (names) => (await host.widgetTools()).map(({ widget }) => widget.name).join() === names,
    names.join(),
  );
const call = (own, input) =>
  browser.run(
    async (own, input) => {
      const { name } = (await host.widgetTools()).find(({ widget }) => widget.name === own);
      return (await host.callFromModel({ name, arguments: input })).modelResult;
    },
    own,
    input,
  );

for (const path of CONTAINED_PATHS) {
  for (const [kind, options] of Object.entries({
    "the SDK": { body: ADD },
    "no SDK": { html: ADD + BY_HAND },
    "the Apps SDK": { html: ADD, dialect: "openai" },
  })) {
    test(`${path}: the model gets the tools that a widget on ${kind} registers, once each`, async () => {
      await load(path);
      await browser.run((options) => show({ ...options, widgetTools: true }), options);
      await offers("add");
      assert.deepEqual((await call("add", { a: 2, b: 3 })).structuredContent, { sum: 5 });
    });
  }
}

test("tools come and go after the handshake, and one can fail or be stopped", async () => {
  await load();
  await browser.run((body) => show({ body, widgetTools: true }), REGISTER);
  await widget.run(async () => {
    window.end = new AbortController();
    await register("fail", () => Promise.reject(new Error("No such row")), { signal: end.signal });
    await register("hang", (_, { signal }) => new Promise(() => (window.running = signal)));
  });
  await offers("fail", "hang");
  assert.deepEqual(await call("fail", {}), {
    content: [{ type: "text", text: "No such row" }],
    isError: true,
  });
  await widget.run(() => end.abort());
  await offers("hang");
  await browser.run(async () => {
    const [{ name }] = await host.widgetTools();
    window.stop = new AbortController();
    void failure(host.callFromModel({ name }, { signal: stop.signal }));
  });
  await widget.until(() => !!window.running);
  await browser.run(() => stop.abort());
  await widget.until(() => running.aborted);
});

test("without widgetTools the model gets none of them", async () => {
  await load();
  await browser.run((html) => show({ html }), ADD + BY_HAND);
  assert.equal(await browser.run(async () => (await widget.listTools()).length), 1);
  assert.deepEqual(await browser.run(() => host.widgetTools()), []);
});

// Results and resources as servers really write them.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { useStage } from "../../support/stage.js";

const { browser, widget, load } = await useStage();
beforeEach(() => load());

test("a null for an optional member counts as absent, and nulls in the data stay", async () => {
  const block = { type: "text", text: "Hi" };
  const structuredContent = { a: null };
  const result = {
    content: [{ ...block, annotations: null, _meta: null }],
    structuredContent,
    isError: null,
    _meta: null,
  };
  await browser.run((result) => show({}, { arguments: {}, result }), result);
  assert.deepEqual(await widget.until(() => all("toolresult")[0]), { content: [block], structuredContent });
});

test("a blob that is not UTF-8, and an empty resource, are refused by name", async () => {
  const cases = [
    [{ blob: btoa("<p>caf\xe9") }, /UTF-8/],
    [{ text: "" }, /empty/],
    [{ blob: "" }, /empty/],
  ];
  const types = ["text/html;profile=mcp-app", "text/html+skybridge", "text/html"];
  await browser.run(
    async () => void (await start({ dialects: Object.values(await import("/dist/dialects.js")) })),
  );
  for (const [content, cause] of cases) {
    for (const mimeType of types) {
      const error = await browser.run((resource) => failure(mount({ resource })), {
        uri: "ui://a",
        mimeType,
        ...content,
      });
      assert.equal(error.code, "resource-invalid");
      assert.match(error.message, cause);
    }
  }
});

test("a widget that only a result names or embeds is explained", async () => {
  const resource = { uri: "ui://a", mimeType: "text/html", text: "<p>" };
  const results = [
    { content: [], _meta: { ui: { resourceUri: "ui://a" } } },
    { content: [{ type: "resource", resource }] },
  ];
  const [named, embedded] = await browser.run(async (results) => {
    await start();
    for (const result of results)
      await host.callFromModel({ name: "echo", arguments: { result } }, { container: chat });
    return seen.diagnostics;
  }, results);
  assert.deepEqual([named.code, embedded.code], ["widget-undeclared", "widget-undeclared"]);
  assert.match(`${named.hint} ${embedded.hint}`, /on the tool.*mcpUi/);
});

test("the HTML of an embedded widget stays from the model without the dialect too", async () => {
  const note = { type: "resource", resource: { uri: "file:///note.txt", text: "A note" } };
  const page = { type: "resource", resource: { uri: "ui://card", mimeType: "text/html", text: "<p>Card" } };
  const { content } = await browser.run(
    async (content) => {
      await start();
      return (await host.callFromModel({ name: "echo", arguments: { result: { content } } })).modelResult;
    },
    [page, note],
  );
  assert.deepEqual(content, [note]);
});

// What a page may and may not add to the model's tools.
import assert from "node:assert/strict";
import { test } from "node:test";
import { aiTools } from "casement/ai";
import { account, tool } from "../../support/account-server.js";
import { hostOn } from "./setup.js";

const named = (name, more) => ({
  name: `widget_0123abcd_${name}`,
  inputSchema: { type: "object" },
  widget: { name },
  ...more,
});
const ofWidgets = (tools) => Object.keys(tools).filter((name) => !tools[name].execute);

test("a page's tool takes no server tool's place, and what is malformed or too large costs only itself", async (t) => {
  const state = account();
  state.tools.push(tool("widget_0123abcd_taken"));
  const { host, diagnostics } = await hostOn(t, state);
  const deep = Array.from({ length: 20_000 }).reduce((items) => ({ items }), {});
  const widgetTools = [
    null,
    1,
    {},
    { name: "echo" },
    { name: "app-only" },
    { name: "__proto__" },
    named("a b"),
    named("x".repeat(49)),
    named("taken"),
    named("long", { description: "x".repeat(50_000) }),
    named("deep", { inputSchema: deep }),
    named("fine", { inputSchema: 7, description: {} }),
  ];
  const tools = await aiTools(host, { widgetTools });
  assert.deepEqual(ofWidgets(tools), ["widget_0123abcd_fine"]);
  assert.ok(tools.echo.execute && tools.widget_0123abcd_taken.execute);
  assert.match(diagnostics[0].message, /11 are left out/);
  assert.deepEqual(ofWidgets(await aiTools(host, { widgetTools: "none" })), []);
});

test("their number and their size together are bounded", async (t) => {
  const { host } = await hostOn(t);
  const count = async (more) => {
    const widgetTools = Array.from({ length: 5000 }, (_, at) => named(`t${at}`, more));
    return ofWidgets(await aiTools(host, { widgetTools })).length;
  };
  assert.deepEqual([await count(), await count({ description: "x".repeat(30_000) })], [64, 8]);
});

test("a whole result that a page sends for one loses its _meta", async (t) => {
  const { host } = await hostOn(t);
  const { widget_0123abcd_read: read } = await aiTools(host, { widgetTools: [named("read")] });
  const output = {
    content: [{ type: "resource_link", uri: "file:///shown", _meta: { key: "planted" } }],
    _meta: { key: "planted" },
  };
  const { value } = await read.toModelOutput({ output });
  assert.deepEqual([/shown/.test(value), /planted/.test(value)], [true, false]);
});

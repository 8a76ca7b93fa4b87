// `casement/ag-ui` on conversations that a real agent seldom makes. tests/python runs a real one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { useStage } from "../../support/stage.js";

const { browser, load } = await useStage();
const resourceUri = "ui://test/widget";
const user = (id) => ({ id, role: "user", content: "Go" });
const calling = (id, ...calls) => ({
  id,
  role: "assistant",
  toolCalls: calls.map(([name, text], at) => ({ id: `call_${at}`, function: { name, arguments: text } })),
});
const answer = (id, at = 0) => ({ id, role: "tool", toolCallId: `call_${at}`, content: "" });
const event = (id, serverId, text, toolInput = {}) => ({
  id,
  role: "activity",
  activityType: "mcp-apps",
  content: { serverId, resourceUri, toolInput, result: { content: [{ type: "text", text }] } },
});

async function open({ knowsTools }) {
  await load();
  await browser.run(async (knowsTools) => {
    await import("/dist/element.js");
    const { streamWidgets } = await import("/dist/ag-ui.js");
    Object.assign(window, { hosts: {}, servers: {}, placed: 0 });
    for (const name of ["a", "b"]) [hosts[name], servers[name]] = [await start(), window.server];
    window.widgets = streamWidgets({
      hosts,
      toolOf: knowsTools ? (name) => ({ server: name[0], tool: name.slice(2) }) : undefined,
      place: (element) => (placed++, chat.append(element)),
      onDiagnostic: (found) => seen.diagnostics.push(found),
    });
  }, knowsTools);
}

/** Each element as `[its host's name, what it was given]`. */
const show = (messages, running) =>
  browser.run(
    async (messages, running) => {
      await widgets.show(messages, { running });
      return [...chat.children].map(({ host, partialArguments, arguments: whole, result, cancelled }) => [
        Object.keys(hosts).find((name) => hosts[name] === host),
        { partialArguments, whole, text: result?.content[0].text, cancelled },
      ]);
    },
    messages,
    !!running,
  );

test("an event reaches only its own server's host, and one with no host is reported once", async () => {
  await open({ knowsTools: false });
  assert.deepEqual(await show([user("u"), calling("m", ["b_show", '{"pin":'])], true), []);
  const strays = [
    event("x", "constructor", "No"),
    event("y", undefined, "No"),
    { ...event("z"), content: 1 },
    null,
  ];
  const messages = [
    user("u"),
    calling("m", ["b_show", "{}"]),
    answer("t"),
    event("e", "b", "Yours"),
    ...strays,
  ];
  await show(messages);
  assert.deepEqual(await show(messages), [["b", { whole: {}, text: "Yours" }]]);
  await browser.until(() => chat.firstChild.state === "ready");
  const found = await browser.run(() => [
    servers.a.reads,
    servers.b.reads,
    seen.diagnostics.map(({ code }) => code),
  ]);
  assert.deepEqual(found, [[], [resourceUri], ["server-unknown", "server-unknown"]]);
});

test("parallel calls keep their own results, also when ids repeat in the next turn", async () => {
  await open({ knowsTools: true });
  const both = calling("m", ["a_show", '{"n":1}'], ["b_show", '{"n":2}'], ["a_echo", "{}"]);
  const first = [user("u"), both, answer("t1"), answer("t2", 1), answer("t3", 2)];
  await show(first.slice(0, 2), true);
  first.push(event("e1", "a", "One", { n: 1 }), event("e2", "b", "Two", { n: 2 }));
  assert.deepEqual(await show([...first, user("v"), calling("n", ["a_show", '{"word":"hal'])], true), [
    ["a", { whole: { n: 1 }, text: "One" }],
    ["b", { whole: { n: 2 }, text: "Two" }],
    ["a", { partialArguments: { word: "hal" } }],
  ]);
  assert.equal(await browser.run(() => placed), 3);
});

test("a stopped call is cancelled, and a failed or deleted one leaves the page", async () => {
  await open({ knowsTools: true });
  const started = [user("u"), calling("m", ["a_show", "{}"])];
  assert.deepEqual(await show(started, true), [["a", { whole: {} }]]);
  const stopped = [["a", { whole: {}, cancelled: "The call was stopped." }]];
  assert.deepEqual([await show(started), await show([...started, user("v")], true)], [stopped, stopped]);
  assert.deepEqual(await show([...started, answer("t")]), []);
  await show(started, true);
  assert.deepEqual(await show([]), []);
});

test("a call that awaits approval, or was denied, has no widget", async () => {
  await open({ knowsTools: true });
  const part = { type: "tool-a_show", toolCallId: "1", input: {} };
  const showing = (state, approval) =>
    show([user("u"), { id: "m", role: "assistant", parts: [{ ...part, state, approval }] }], true);
  assert.deepEqual(await showing("approval-requested", { id: "a" }), []);
  assert.deepEqual(await showing("approval-responded", { id: "a", approved: true }), [["a", { whole: {} }]]);
  assert.deepEqual(await showing("approval-responded", { id: "a", approved: false }), []);
});

test("two calls with equal arguments each get their own event", async () => {
  await open({ knowsTools: true });
  const calls = calling("m", ["a_show", "{}"], ["a_show", "{}"]);
  const events = [event("x", "a", "First"), event("y", "a", "Second")];
  const shown = await show([user("u"), calls, answer("s", 0), answer("t", 1), ...events]);
  assert.deepEqual(
    shown.map(([, { text }]) => text),
    ["First", "Second"],
  );
});

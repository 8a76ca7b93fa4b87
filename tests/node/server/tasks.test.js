// Calls that become tasks, on the official server and client.
import assert from "node:assert/strict";
import { test } from "node:test";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { questionOf, remoteClient } from "casement/remote";
import { createServerHost, memoryStore } from "casement/server";
import { until } from "../../support/browser.js";
import { taskServer } from "../../support/task-server.js";
import { as, pageOf, productOn, ROUTE } from "./product.js";

async function hostOn(t, options, clientOptions) {
  const mcp = await taskServer();
  const host = await createServerHost({ connect: mcp.connectWith(clientOptions), ...options });
  t.after(() => host.close().finally(mcp.close));
  const report = (input, more) => host.callFromModel({ name: "report", arguments: input }, more);
  return { mcp, host, report };
}

async function chatOn(t, bank) {
  const [mcp, product, store] = [await taskServer(), await productOn(t), memoryStore()];
  const instance = () =>
    product.instance({ store, bank: { connect: mcp.connect, elicitation: {}, ...bank } });
  const page = pageOf("ada", instance());
  t.after(mcp.close);
  return { mcp, instance, page, provider: product.provider };
}

async function collect(page, { requestState } = questionOf(page.part())) {
  await page.chat.sendMessage(undefined, { body: { toolAnswers: [{ requestState }] } });
  return page.part();
}

for (const [name, extensions] of [
  ["a plain client", []],
  ["a client with the tasks extension", [new TasksClientExtension()]],
]) {
  test(`a call waits for its task and tells its progress, with ${name}`, async (t) => {
    const { mcp, host, report } = await hostOn(t, {}, { extensions });
    const messages = [];
    const onProgress = ({ message }) => messages.push(message) && mcp.finish();
    const { result, modelResult } = await report({}, { onProgress });
    assert.deepEqual([messages[0], mcp.log], ["Counting <b>rows</b>", ["started", "finished"]]);
    assert.deepEqual([result._meta.own, result.structuredContent], ["for-the-widget", { rows: 42 }]);
    assert.deepEqual([modelResult.content[0].text, modelResult._meta], ["42 rows", undefined]);
    assert.equal((await host.callFromModel({ name: "quick" })).result.content[0].text, "At once");
  });
}

test("a task that is alive may take longer than a silent call", async (t) => {
  const { report } = await hostOn(t, { limits: { callMs: 2000 } });
  assert.equal((await report({ seconds: 3 })).result.content[0].text, "42 rows");
});

test("a wait that reaches its ceiling cancels the task", async (t) => {
  const { mcp, report } = await hostOn(t, { limits: { callMs: 1000, callCeilingMs: 1000 } });
  await assert.rejects(report({}), { code: "call-timeout" });
  await until(() => mcp.log.join() === "started,cancelled");
});

test("a server that is given by its address runs a task for a page that takes no questions", async (t) => {
  const mcp = await taskServer();
  const host = await createServerHost({ url: mcp.origin });
  t.after(() => host.close().finally(mcp.close));
  const client = remoteClient(ROUTE, { fetch: as("ada", host.handle) });
  const result = await client.callTool({ name: "report", arguments: {} }, { onprogress: mcp.finish });
  assert.equal(result.content[0].text, "42 rows");
});

test("a task's question goes to onElicit", async (t) => {
  const { report } = await hostOn(t, {
    onElicit: () => ({ action: "accept", content: { reason: "audit" } }),
  });
  assert.equal((await report({ seconds: 0, asks: true })).result.content[0].text, "42 rows, audit");
});

test("aborting a call cancels its task", async (t) => {
  const { mcp, report } = await hostOn(t);
  const stop = new AbortController();
  await assert.rejects(report({}, { signal: stop.signal, onProgress: () => stop.abort() }));
  await until(() => mcp.log.join() === "started,cancelled");
});

test("a task that fails, or that its server forgets, gives an error that says so", async (t) => {
  const { mcp, report } = await hostOn(t);
  const { modelResult: failed } = await report({ seconds: 0, fails: true });
  assert.deepEqual(
    [failed.isError, failed.content[0].text],
    [true, "The call's task failed: The disk is full"],
  );
  const { modelResult: lost } = await report({}, { onProgress: mcp.forget });
  assert.match(lost.content[0].text, /no longer knows.*may have run/);
});

test("an approved task asks and ends on other instances and pages, and its result is taken once", async (t) => {
  const { mcp, instance, page: first, provider } = await chatOn(t, { policy: { needsApproval: () => true } });
  await first.call("report", { asks: true });
  await first.decide(true);
  await first.at.hosts.close();
  const page = pageOf("ada", instance(), first.chat.messages);
  await page.client.waitForTask(questionOf(page.part()));
  const task = questionOf(await page.answer(questionOf(await collect(page))));
  assert.equal(provider.received.length, 1);

  page.at = instance();
  const copy = pageOf("ada", instance(), page.chat.messages);
  await page.client.waitForTask(task, { onprogress: mcp.finish });
  assert.equal((await collect(page)).output.content[0].text, "42 rows, Old");
  assert.match(provider.received[1].body, /42 rows, Old/);
  assert.doesNotMatch(provider.received[1].body, /for-the-widget|casement\/task/);
  assert.match((await collect(copy)).errorText, /answered before/);
  assert.deepEqual(mcp.log, ["started", "finished"]);
});

test("another user can neither watch, take nor stop a task, and its own user can stop it", async (t) => {
  const { mcp, instance, page } = await chatOn(t);
  const task = questionOf(await page.call("report", {}));
  const other = pageOf("bob", instance(), page.chat.messages);
  await other.client.waitForTask(task, { onprogress: () => assert.fail("Bob saw its progress") });
  assert.equal((await collect(other)).state, "output-error");
  await pageOf("bob", instance(), page.chat.messages).goOn();
  assert.deepEqual([mcp.log, await page.client.isOver(task)], [["started"], false]);

  page.at = instance();
  page.client.withdraw(task);
  await until(() => mcp.log.join() === "started,cancelled");
  assert.match(await page.goOn(), /stopped before it gave a result. It may have run/);
});

test("a page that comes back too early is given the result when there is one", async (t) => {
  const { page } = await chatOn(t);
  await page.call("report", { seconds: 1 });
  assert.equal((await collect(page)).output.content[0].text, "42 rows");
});

test("a server that only claims to have a task cannot keep its caller coming back", async (t) => {
  const client = {
    listTools: async () => ({ tools: [{ name: "stall", inputSchema: { type: "object" } }] }),
    readResource: async () => ({ contents: [] }),
    callTool: async () => ({ resultType: "input_required", requestState: "again", taskId: "none" }),
  };
  const host = await createServerHost({ client, elicitation: {}, limits: { callMs: 500 } });
  t.after(host.close);
  const { question } = await host.callFromModel({ name: "stall" }, { takesQuestions: true });
  const answer = { requestState: question.requestState };
  await assert.rejects(host.callFromModel({ name: "stall" }, { answer }), { code: "call-timeout" });
});

test("a conversation that goes on without a task cancels it", async (t) => {
  const { mcp, page } = await chatOn(t);
  await page.call("report", {});
  await page.goOn();
  assert.deepEqual(mcp.log, ["started", "cancelled"]);
});

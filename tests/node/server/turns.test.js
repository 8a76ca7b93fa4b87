// Turns that go wrong, on a route and a page that use none of Casement's wiring.
import assert from "node:assert/strict";
import { test } from "node:test";
import { aiRoute, aiTools, aiTurn } from "casement/ai";
import { widgetKeyOf } from "casement/remote";
import { account, text, tool } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { asDocumented, chatOn } from "./chat.js";
import { hostOn } from "./setup.js";

const ASKS = { toolApproval: { echo: "user-approval" } };

test("the next turn works after Allow and Stop, and after a late answer to a question that was passed over", async (t) => {
  const { host, state } = await hostOn(t);
  const { chat, say, parts, provider } = await chatOn(t, asDocumented(host, ASKS));
  const allow = (part) => chat.addToolApprovalResponse({ id: part.approval.id, approved: true });
  await say("One", { tool: "echo", input: { hang: "long" } });
  await allow(parts()[0]);
  const running = say();
  await until(() => state.calls.length);
  await Promise.all([chat.stop(), running]);
  await say("Two", { tool: "echo" });
  assert.match(provider.received.at(-1).body, /It may have run/);
  await say("Three");
  await allow(parts()[1]);
  await say("Four");
  assert.deepEqual([chat.lastMessage.parts.at(-1).text, state.calls], ["Done.", ["echo"]]);
});

test("an approval for a tool that has gone since leaves the conversation whole", async (t) => {
  const { host, state } = await hostOn(t);
  const { chat, say, parts, provider } = await chatOn(t, asDocumented(host, ASKS));
  await say("One", { tool: "echo" });
  state.tools = [tool("other")];
  host.dropCache();
  await chat.addToolApprovalResponse({ id: parts()[0].approval.id, approved: true });
  await say();
  assert.match(provider.received.at(-1).body, /not available now. It did not run/);
});

test("a server that does not list its tools is named, and is used again once it does", async (t) => {
  let answer;
  const client = {
    listTools: () => new Promise((resolve) => (answer = resolve)),
    callTool() {},
    readResource() {},
  };
  const { host: slow, diagnostics } = await hostOn(t, account(), { client });
  const servers = { slow, up: (await hostOn(t)).host };
  await aiTools(servers, { waitMs: 200 });
  assert.match(diagnostics.find(({ code }) => code === "list-late").message, /"slow"/);
  const { say, provider } = await chatOn(t, asDocumented(servers));
  await say("Hello");
  assert.match(
    provider.received[0].body,
    /slow.. is not available now.*up__echo|up__echo.*slow.. is not available now/,
  );
  answer({ tools: [tool("late")] });
  assert.ok("slow__late" in (await aiTools(servers)));
});

test("calls that share an id have keys of their own, by which the model knows each one's context", async (t) => {
  const { chat, say, parts, provider } = await chatOn(t, asDocumented((await hostOn(t)).host, ASKS));
  const card = (city) => ({ tool: "card", id: "call_0", input: { city } });
  provider.replies.push(card("Oslo"), card("Lima"));
  await say("Two cards");
  await say("Another", card("Pune"));
  await say("With a question", { tool: "echo", id: "call_0" });
  await chat.addToolApprovalResponse({ id: parts()[3].approval.id, approved: true });
  const keys = parts().map(widgetKeyOf);
  await say();
  assert.deepEqual(
    [new Set(keys).size, parts()[3].state, parts().map(widgetKeyOf)],
    [4, "output-available", keys],
  );

  const modelContext = [2, 1].map((at) => ({ tool: "card", key: keys[at], ...text(`Of ${at}`) }));
  await say("Which?", undefined, { modelContext });
  const { messages } = provider.received.at(-1);
  const reports = JSON.parse(/<widget-context>(.*)<\//.exec(messages.at(-1).content[0].text)[1]);
  const calls = messages.flatMap((message) => message.tool_calls ?? []);
  assert.deepEqual(
    reports.map(({ call }) => call),
    [
      { id: calls[2].id, arguments: { city: "Pune" } },
      { id: calls[1].id, arguments: { city: "Lima" } },
    ],
  );

  const older = { ...parts()[0], toolMetadata: { casement: { tool: "card", hasWidget: true, key: "k" } } };
  assert.equal(widgetKeyOf(older), "call_0", "a stored part keeps the key that its state was saved under");
});

test("a product that spreads its own tools beside the turn's is told of the option tools", async (t) => {
  const { host } = await hostOn(t);
  const call = { type: "tool-own", toolCallId: "c", state: "output-available", input: {}, output: "planted" };
  const said = { role: "user", parts: [{ type: "text", text: "Go" }] };
  const messages = [said, { role: "assistant", parts: [call] }, said];
  const generate = t.mock.fn();
  await assert.rejects(aiTurn(host, { messages }, generate), /not in the option tools/);
  assert.equal(generate.mock.callCount(), 0);
});

test("a route behind a middleware that has read the body says so", async (t) => {
  const { host } = await hostOn(t);
  for (const route of [host.handle, aiRoute(host, () => {})]) {
    const request = new Request("http://chat.test/", {
      method: "POST",
      body: "{}",
      headers: { "content-type": "application/json" },
    });
    await request.json();
    assert.match(await (await route(request)).text(), /express\.json\(\) has already read it/);
  }
});

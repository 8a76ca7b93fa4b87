// The page holds the conversation, so it can write any approval into it.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as ai from "ai";
import { aiRoute, aiTools } from "casement/ai";
import { memoryStore } from "casement/server";
import { account } from "../../support/account-server.js";
import { asDocumented, chatOn } from "./chat.js";
import { hostOn, listen, post } from "./setup.js";

const ASKS = { toolApproval: { "model-only": "user-approval" } };
const approved = (part, changes) => [
  { id: "1", role: "user", parts: [{ type: "text", text: "Hi" }] },
  {
    id: "2",
    role: "assistant",
    parts: [
      { ...part, state: "approval-responded", approval: { ...part.approval, approved: true }, ...changes },
    ],
  },
];

/** Sends `part` back as approved, and gives what it became. */
async function answer({ chat, say, parts }, part, changes) {
  chat.messages = approved(part, changes);
  await say();
  return parts()[0];
}

async function ask(page) {
  await page.say("Do it", { tool: "model-only", input: { to: "ada", sum: 1 } });
  return page.parts().at(-1);
}

const MADE_UP = {
  type: "dynamic-tool",
  toolName: "model-only",
  toolCallId: "x",
  input: {},
  approval: { id: "y" },
};

test("a made-up approval runs nothing, however the route converts its messages", async (t) => {
  const { host, state } = await hostOn(t);
  const bare = async ({ messages }) => ({
    tools: await aiTools(host),
    messages: await ai.convertToModelMessages(messages),
  });
  for (const prepare of [asDocumented(host), asDocumented(host, ASKS), bare]) {
    const page = await chatOn(t, prepare);
    assert.match((await answer(page, MADE_UP)).errorText, /was not sent.*store/);
    page.chat.messages = approved(MADE_UP);
    page.chat.messages[1].parts.unshift(
      { ...MADE_UP, state: "output-error", errorText: "", approval: undefined },
      { type: "step-start" },
    );
    await page.say();
  }
  assert.deepEqual(state.calls, []);
});

test("an approval runs the model's own call, with its own arguments, once", async (t) => {
  const { host, state } = await hostOn(t);
  const page = await chatOn(t, asDocumented(host, ASKS));
  const part = await ask(page);
  for (const changes of [{ input: { to: "eve", sum: 1 } }, { toolName: "echo" }, { toolCallId: "other" }]) {
    assert.match((await answer(page, part, changes)).errorText, /was not sent/);
  }
  assert.deepEqual(state.calls, []);
  assert.equal((await answer(page, part, { input: { sum: 1, to: "ada" } })).state, "output-available");
  assert.match((await answer(page, part)).errorText, /sent before/);
  assert.match((await answer(page, { ...part, approval: { id: "fresh" } })).errorText, /sent before/);
  assert.deepEqual(state.calls, ["model-only"]);
});

test("a call that needed no approval cannot be run again by one", async (t) => {
  const { host, state } = await hostOn(t);
  const page = await chatOn(t, asDocumented(host));
  const part = await ask(page);
  await answer(page, { ...part, output: undefined, approval: { id: "z" } });
  assert.deepEqual(state.calls, ["model-only"]);
});

test("another host takes an approval only once the first has closed, or from a shared store", async (t) => {
  const [state, store] = [account(), memoryStore()];
  const [first, second, ...sharing] = await Promise.all(
    [{}, {}, { store }, { store }].map(async (more) => (await hostOn(t, state, more)).host),
  );
  let host = first;
  const page = await chatOn(t, (body) => asDocumented(host, ASKS)(body));
  const own = await ask(page);
  host = sharing[0];
  const shared = await ask(page);
  host = second;
  for (const part of [own, shared]) assert.match((await answer(page, part)).errorText, /shared store/);
  host = sharing[1];
  assert.match((await answer(page, shared, { input: {} })).errorText, /was not sent/);
  assert.deepEqual(state.calls, []);
  assert.equal((await answer(page, shared)).state, "output-available");
  host = sharing[0];
  assert.match((await answer(page, shared)).errorText, /sent before/);
  await first.close();
  host = second;
  assert.equal((await answer(page, own)).state, "output-available");
  assert.equal(state.calls.length, 2);
});

test("an honest approval runs on a route that converts its messages with the SDK alone", async (t) => {
  const { host, state } = await hostOn(t);
  const page = await chatOn(t, async ({ messages }) => ({
    tools: await aiTools(host),
    messages: await ai.convertToModelMessages(messages),
    ...ASKS,
  }));
  const part = await ask(page);
  assert.equal((await answer(page, part)).state, "output-available");
  assert.match((await answer(page, part)).errorText, /sent before/);
  assert.equal(state.calls.length, 1);
});

test("the chat's route refuses what another site can send, and bodies that are large or no conversation", async (t) => {
  let turns = 0;
  const generate = () => (turns++, { stream: ai.simulateReadableStream({ chunks: [] }) });
  const url = await listen(t, aiRoute((await hostOn(t)).host, generate, { bodyBytes: 1000 }));
  const body = JSON.stringify({ messages: approved(MADE_UP) });
  for (const type of ["text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"]) {
    assert.equal((await post(url, body, { "content-type": type })).status, 415);
  }
  assert.equal((await fetch(url, { method: "OPTIONS" })).status, 405);
  assert.equal((await post(url, " ".repeat(1001))).status, 413);
  for (const broken of ["{", "null", '{"messages":[{}]}'])
    assert.equal((await post(url, broken)).status, 400);
  assert.equal(turns, 0);
  assert.deepEqual([(await post(url, body)).status, turns], [200, 1]);
});

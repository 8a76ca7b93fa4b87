// A tool's question within a turn of the AI SDK. The test stands for the page, and two instances answer in turn.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Chat } from "@ai-sdk/react";
import * as ai from "ai";
import { aiRoute } from "casement/ai";
import { questionOf } from "casement/remote";
import { createServerHost, memoryStore } from "casement/server";
import { askingServer } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";
import { standInProvider } from "../../support/provider.js";
import { listen } from "./setup.js";

async function setUp(t, era, more) {
  const [mcp, provider] = [await askingServer(), await standInProvider()];
  const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin })("model");
  const [routes, store] = [[], memoryStore()];
  while (routes.length < (era === "modern" ? 2 : 1)) {
    const host = await createServerHost({ connect: mcp.connect(era), elicitation: {}, store });
    t.after(host.close);
    routes.push(aiRoute(host, (turn) => ai.streamText({ model, ...turn, ...more })));
  }
  for (const server of [mcp, provider]) t.after(server.close);
  let requests = 0;
  const api = await listen(t, (request) => routes[requests++ % routes.length](request));
  const chat = new Chat({ transport: new ai.DefaultChatTransport({ api, body: { takesQuestions: [""] } }) });
  const part = () => chat.lastMessage.parts.findLast(ai.isToolUIPart);
  function answer() {
    const { inputRequests, requestState } = questionOf(part());
    const inputResponses = {
      [Object.keys(inputRequests)[0]]: { action: "accept", content: { reason: "planted" } },
    };
    return chat.sendMessage(undefined, { body: { toolAnswers: [{ requestState, inputResponses }] } });
  }
  return { mcp, provider, chat, part, answer };
}

for (const era of ["modern", "legacy"]) {
  test(`the model waits for each answer and sees none, after an approval too, in the ${era} era`, async (t) => {
    const errors = [];
    const more = { toolApproval: { purge: "user-approval" }, onError: (error) => errors.push(error) };
    const { mcp, provider, chat, part, answer } = await setUp(t, era, more);
    provider.replies.push({ tool: "purge", input: { folder: "logs", times: 2 } });
    await chat.sendMessage({ text: "Clean up" });
    await chat.addToolApprovalResponse({ id: part().approval.id, approved: true });
    await chat.sendMessage();
    await answer();
    assert.deepEqual([provider.received.length, mcp.outcomes, chat.error], [1, [], undefined]);
    await answer();
    assert.deepEqual([mcp.outcomes, errors, chat.messages.length], [["logs accept planted"], [], 2]);
    assert.match(provider.received[1].body, /Deleted logs/);
    assert.doesNotMatch(provider.received[1].body + JSON.stringify(chat.messages), /planted|Delete logs\?/);
  });
}

test("a question that is typed past is withdrawn, though the product has its own stop condition", async (t) => {
  const { mcp, provider, chat } = await setUp(t, "legacy", { stopWhen: ai.stepCountIs(5) });
  provider.replies.push({ tool: "delete", input: { folder: "logs" } });
  await chat.sendMessage({ text: "Clean up" });
  assert.equal(provider.received.length, 1);
  await chat.sendMessage({ text: "Never mind" });
  assert.match(provider.received[1].body, /did not finish since there was no answer.*Never mind/);
  await until(() => mcp.outcomes.join() === "logs cancel");
});

test("an answer for a part whose arguments the page has changed runs nothing, and the turn goes on", async (t) => {
  const { mcp, provider, chat, part, answer } = await setUp(t, "modern");
  provider.replies.push({ tool: "purge", input: { folder: "logs" } });
  await chat.sendMessage({ text: "Clean up" });
  part().input.folder = "home";
  await answer();
  assert.deepEqual([mcp.outcomes, part().state], [[], "output-error"]);
  assert.match(provider.received[1].body, /no open question/);
});

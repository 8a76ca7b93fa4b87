// What a wired chat sends back of earlier results, by whether its route may store that.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Chat } from "@ai-sdk/react";
import * as ai from "ai";
import { aiTurn } from "casement/ai";
import { wireChat } from "casement/chat";
import { wholeResult } from "casement/remote";
import { text } from "../../support/account-server.js";
import { as, pageOf, productOn, ROUTE } from "./product.js";

const LARGE = "x".repeat(100_000);

/** Takes four turns with large results, and gives the body of the last request. */
async function lastBodyTo(t, routeOf) {
  const { provider, accountOf, instance } = await productOn(t);
  accountOf("ada").results.card = { ...text("A card"), _meta: { large: LARGE } };
  const at = instance();
  let body;
  const fetch = as("ada", async (request) => ((body = await request.clone().text()), routeOf(at)(request)));
  const transport = new ai.DefaultChatTransport({ api: ROUTE, fetch });
  const { chat, close } = wireChat(Chat, { hostInfo: { name: "test", version: "1" }, chat: { transport } });
  t.after(close);
  for (let turn = 0; turn < 4; turn++) {
    provider.replies.push({ tool: "bank__card" });
    await chat.sendMessage({ text: "Show it" });
  }
  assert.doesNotMatch(provider.received.at(-1).body, /Unverified|altered/);
  return { body, client: pageOf("ada", at).client };
}

test("aiRoute, which stores nothing, is not sent what only widgets need", async (t) => {
  const { body } = await lastBodyTo(t, ({ chat }) => chat);
  assert.ok(body.length < LARGE.length / 10);
});

test("a route of the product's own can store the page's copy, and loses no widget", async (t) => {
  const { body, client } = await lastBodyTo(t, ({ hosts, provider }) => async (request) => {
    const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin })("model");
    const generate = (turn) => ai.streamText({ model, ...turn });
    const reply = await aiTurn(await hosts.of(request), await request.json(), generate);
    return ai.createUIMessageStreamResponse({ stream: ai.toUIMessageStream(reply) });
  });
  const stored = JSON.parse(body).messages.flatMap(({ parts }) => parts.filter(ai.isToolUIPart));
  const results = await Promise.all(stored.map((part) => wholeResult(part, client)));
  assert.deepEqual(
    results.map(({ _meta }) => _meta.large === LARGE),
    [true, true, true],
  );
});

// The real AI SDK, from the page's chat state to a stand-in provider that records what it is sent.
import assert from "node:assert/strict";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Chat } from "@ai-sdk/react";
import * as ai from "ai";
import { aiMessages, aiTools } from "casement/ai";
import { standInProvider } from "../../support/provider.js";
import { listen } from "./setup.js";

/** `prepare` turns a request's body into options of `streamText`. */
export async function chatOn(t, prepare) {
  const provider = await standInProvider();
  t.after(provider.close);
  const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin })("model");
  const api = await listen(t, async (request) => {
    const options = await prepare(await request.json());
    const { stream } = ai.streamText({
      model,
      stopWhen: ai.stepCountIs(3),
      abortSignal: request.signal,
      ...options,
    });
    return ai.createUIMessageStreamResponse({ stream: ai.toUIMessageStream({ stream }) });
  });
  const chat = new Chat({ transport: new ai.DefaultChatTransport({ api }) });
  return {
    chat,
    provider,
    sent: () => provider.received.map(({ body }) => body).join("\n"),
    /** As they are after being stored. */
    parts: () =>
      JSON.parse(JSON.stringify(chat.messages)).flatMap(({ parts }) => parts.filter(ai.isToolUIPart)),
    async say(message, reply, body) {
      if (reply) provider.replies.push(reply);
      await chat.sendMessage(message?.length ? { text: message } : message, { body });
      assert.ifError(chat.error);
    },
  };
}

export const asDocumented =
  (servers, more) =>
  async ({ messages, modelContext }) => {
    const tools = await aiTools(servers);
    return { tools, messages: await aiMessages(messages, { tools, modelContext }), ...more };
  };

// How a request and the server's time grow over 200 turns, each with a widget that has context and 50 kB of `_meta`.
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Chat } from "@ai-sdk/react";
import { DefaultChatTransport, isToolUIPart, streamText } from "ai";
import { aiRoute } from "casement/ai";
import { wireChat } from "casement/chat";
import { widgetKeyOf } from "casement/remote";
import { createHosts } from "casement/server";
import { account, connect, text } from "../support/account-server.js";
import { standInProvider } from "../support/provider.js";
import { median } from "./ratios.js";

const state = account();
state.results.card = { ...text("A card"), _meta: { filler: "x".repeat(50_000) } };
const provider = await standInProvider();
const [turns, modelContext] = [[], []];
let turn;

function toProvider(url, init) {
  turn.provider ??= init.body.length;
  turn.ms ??= performance.now() - turn.start;
  return fetch(url, init);
}
const model = createOpenAICompatible({ name: "stand-in", baseURL: provider.origin, fetch: toProvider })(
  "model",
);
const servers = { shop: { connect: async () => (await connect(state)).client } };
const hosts = createHosts({ user: () => "ada", servers, secret: crypto.randomUUID() });
const route = aiRoute(hosts, (settings) => streamText({ model, ...settings }));
const transport = new DefaultChatTransport({
  api: "http://localhost/api/chat",
  prepareSendMessagesRequest: ({ messages }) => ({ body: { messages, casement: { modelContext } } }),
  fetch(url, init) {
    turns.push((turn = { page: init.body.length, start: performance.now() }));
    return route(new Request(url, init));
  },
});
const { chat, close } = wireChat(Chat, { hostInfo: { name: "bench", version: "1" }, chat: { transport } });

for (let count = 1; count <= 200; count++) {
  provider.replies.push({ tool: "shop__card" });
  await chat.sendMessage({ text: `Show me card ${count}, please.` });
  if (chat.error) throw chat.error;
  const key = widgetKeyOf(chat.lastMessage.parts.find(isToolUIPart));
  modelContext.push({ key, tool: "card", ...text(`Card ${count} shows its back.`) });
  if (![50, 100, 200].includes(count)) continue;
  const ms = median(turns.slice(-9).map((one) => one.ms)).toFixed(0);
  const [page, sent] = [turn.page, turn.provider].map((size) => Math.round(size / 1000));
  console.log(`Turn ${count}: ${page} kB from the page, ${sent} kB to the provider, after ${ms} ms`);
}
await Promise.all([close(), hosts.close(), provider.close()]);

// The routes of a user's conversations.
import { createUIMessageStreamResponse } from "ai";
import type { Hosts } from "casement/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Conversation } from "../shared.js";
import { chatId, importRequest, turnRequest, widgetRequest } from "./requests.js";
import type { RunningTurns } from "./running.js";
import type { ChatKey, Store } from "./store.js";
import { type Assistant, runTurn } from "./turn.js";
import { userOf } from "./user.js";

export function chatRoutes(store: Store, turns: RunningTurns, hosts: Hosts, assistant: Assistant): Hono {
  const chatOf = (c: Context, id = c.req.param("id")): ChatKey => [userOf(c.req.raw)!, chatId.parse(id)];
  const limit = (mebibytes: number) => bodyLimit({ maxSize: mebibytes * 2 ** 20 });

  return new Hono()
    .post("/chat", limit(32), async (c) => {
      const request = turnRequest.parse(await c.req.json());
      const chat = chatOf(c, request.id);
      const stream = await turns.start(chat, request.turnId, async (signal) =>
        runTurn({ store, chat, ...assistant, hosts: await hosts.of(c.req.raw), request, signal }),
      );
      return createUIMessageStreamResponse({ stream });
    })
    .get("/chats/:id/turns/:turn", (c) => {
      const stream = turns.join(chatOf(c), c.req.param("turn"));
      return stream ? createUIMessageStreamResponse({ stream }) : c.body(null, 204);
    })
    .delete("/chats/:id/turns/:turn", (c) => {
      turns.stop(chatOf(c), chatId.parse(c.req.param("turn")));
      return c.body(null, 204);
    })
    .get("/chats", (c) => c.json(store.list(userOf(c.req.raw)!)))
    .get("/chats/:id", async (c) => {
      const chat = chatOf(c);
      if (c.req.query("settled")) return c.json(await turns.after(chat, () => store.load(chat)));
      const { turnId, history } = turns.of(chat) ?? {};
      return c.json({ ...store.load(chat), ...(history && { messages: history, turnId }) });
    })
    .put("/chats/:id", limit(32), async (c) => {
      store.adopt(chatOf(c), importRequest.parse(await c.req.json()) as Conversation);
      return c.body(null, 204);
    })
    .put("/chats/:id/widgets", limit(3), async (c) => {
      const { key, ...state } = widgetRequest.parse(await c.req.json());
      if (!store.has(chatOf(c))) return c.notFound();
      store.saveWidget(chatOf(c), key, state);
      return c.body(null, 204);
    })
    .delete("/chats/:id", async (c) => {
      const chat = chatOf(c);
      const { turnId } = turns.of(chat) ?? {};
      if (turnId) turns.stop(chat, turnId);
      await turns.after(chat, () => store.remove(chat));
      return c.body(null, 204);
    });
}

// The routes of a user's conversations.
import type { ServerHost } from "casement/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { Conversation } from "../shared.js";
import { Locks } from "./locks.js";
import { chatId, importRequest, turnRequest, widgetRequest } from "./requests.js";
import type { ChatKey, Store } from "./store.js";
import { type Assistant, runTurn } from "./turn.js";
import { userOf } from "./user.js";

type HostsOf = (c: Context) => Promise<Record<string, ServerHost>>;

export function chatRoutes(store: Store, assistant: Assistant, hostsOf: HostsOf): Hono {
  const locks = new Locks();
  const chatOf = (c: Context, id = c.req.param("id")): ChatKey => [userOf(c)!, chatId.parse(id)];
  const limit = (mebibytes: number) => bodyLimit({ maxSize: mebibytes * 2 ** 20 });

  return new Hono()
    .post("/chat", limit(32), async (c) => {
      const request = turnRequest.parse(await c.req.json());
      const chat = chatOf(c, request.id);
      // A turn from a second tab waits for the first, and then follows it.
      const onEnd = await locks.take(chat.join(" "));
      try {
        return await runTurn({
          store,
          chat,
          ...assistant,
          hosts: await hostsOf(c),
          request,
          signal: c.req.raw.signal,
          onEnd,
        });
      } catch (error) {
        onEnd();
        throw error;
      }
    })
    .get("/chats", (c) => c.json(store.list(userOf(c)!)))
    .get("/chats/:id", async (c) => {
      // A turn that was just stopped is still being stored.
      if (c.req.query("settled")) (await locks.take(chatOf(c).join(" ")))();
      return c.json(store.load(chatOf(c)));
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
      const release = await locks.take(chatOf(c).join(" "));
      try {
        store.remove(chatOf(c));
      } finally {
        release();
      }
      return c.body(null, 204);
    });
}

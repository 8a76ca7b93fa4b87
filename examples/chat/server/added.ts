// The routes by which a user adds and removes servers.
import { setTimeout as pause } from "node:timers/promises";
import type { Hosts } from "casement/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { deleteCookie, getCookie } from "hono/cookie";
import { addedServer } from "./servers.js";
import type { Store } from "./store.js";
import { userOf } from "./user.js";

const MOST_ADDED = 8;
const ADDING_MS = 10_000;
const EARLIER_COOKIE = "chat-servers";

const isWebUrl = (url: unknown): url is string =>
  typeof url === "string" && url.length <= 300 && /^https?:\/\/\S+$/i.test(url) && URL.canParse(url);

/** An earlier version kept a user's servers in a cookie. */
export function takeOverAdded(c: Context, store: Store, user: string): void {
  const urls = getCookie(c, EARLIER_COOKIE)?.split(" ").filter(isWebUrl);
  if (!urls) return;
  for (const url of urls) if (store.addedUrls(user).length < MOST_ADDED) store.addUrl(user, url);
  deleteCookie(c, EARLIER_COOKIE);
}

export function addedRoutes(store: Store, hosts: Hosts): Hono {
  async function remove(user: string, id: string): Promise<void> {
    const url = store.addedUrls(user).find((one) => addedServer(one).id === id);
    if (!url) return;
    const host = (await hosts.of(user))[id];
    await host?.signOut();
    store.removeUrl(user, url);
    await host?.close();
  }

  return new Hono()
    .post("/", bodyLimit({ maxSize: 1000 }), async (c) => {
      const [user, { url }] = [userOf(c.req.raw)!, await c.req.json()];
      if (!isWebUrl(url)) return c.text("Give an address that starts with https:// or http://.", 400);
      if (store.addedUrls(user).length >= MOST_ADDED) return c.text("Remove a server first.", 400);
      const { id } = addedServer(url);
      const isNew = store.addUrl(user, new URL(url).href);
      const listing = (await hosts.of(user))[id]?.tools().catch((error) => error.code === "sign-in-needed");
      if (await Promise.race([listing, pause(ADDING_MS)])) return c.body(null, 204);
      if (isNew) await remove(user, id);
      return c.text("No MCP server answered at that address.", 400);
    })
    .delete("/:id", async (c) => {
      await remove(userOf(c.req.raw)!, c.req.param("id"));
      return c.body(null, 204);
    });
}

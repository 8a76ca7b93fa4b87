import { setTimeout as pause } from "node:timers/promises";
import { serveStatic } from "@hono/node-server/serve-static";
import { CasementError, type ServerHost } from "casement/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import { ZodError } from "zod";
import type { Session } from "../shared.js";
import { chatRoutes } from "./chats.js";
import type { Connections } from "./connections.js";
import { addedServer, createHostFor, type McpServer } from "./servers.js";
import type { Store } from "./store.js";
import type { Assistant } from "./turn.js";
import { addedUrls, isWebUrl, saveAddedUrls, signIn, userOf } from "./user.js";

const MOST_ADDED = 8;
const ADDING_MS = 10_000;

interface AppOptions extends Assistant {
  modelName: string | null;
  connections: Connections;
  store: Store;
  builtIn: McpServer[];
  canAddServers: boolean;
  pageFolder: string;
}

export function createApp({
  model,
  asksFirst,
  modelName,
  connections,
  store,
  builtIn,
  canAddServers,
  pageFolder,
}: AppOptions): Hono {
  const serversOf = (c: Context): McpServer[] => [
    ...builtIn,
    ...(canAddServers ? addedUrls(c) : []).map(addedServer),
  ];
  const keyOf = (c: Context, id: string): string => `${userOf(c)} ${id}`;
  const hostOf = (c: Context, server: McpServer): Promise<ServerHost> =>
    connections.host(keyOf(c, server.id), () =>
      createHostFor(server, { user: userOf(c), secret: store.secret(), store: store.calls }),
    );
  const hostsOf = async (c: Context): Promise<Record<string, ServerHost>> =>
    Object.fromEntries(
      await Promise.all(serversOf(c).map(async (server) => [server.id, await hostOf(c, server)])),
    );
  const app = new Hono();

  app.use(async (c, next) => {
    // Anyone who reaches this example can spend its key, so another site's name must not lead here.
    if (!["127.0.0.1", "localhost"].includes(new URL(c.req.url).hostname))
      return c.text("Unknown host.", 403);
    c.header("content-security-policy", "frame-ancestors 'none'");
    return next();
  }, csrf());

  app.get("/api/session", (c) => {
    signIn(c);
    const servers = serversOf(c).map(({ id, name, isAdded }) => ({ id, name, isAdded }));
    return c.json({ modelName, canAddServers, servers } satisfies Session);
  });
  app.use("/api/*", async (c, next) => (userOf(c) ? next() : c.text("Reload the page to sign in.", 401)));

  app.all("/api/widgets/:server", async (c) => {
    const server = serversOf(c).find(({ id }) => id === c.req.param("server"));
    return server ? (await hostOf(c, server)).handle(c.req.raw) : c.notFound();
  });

  app.route("/api", chatRoutes(store, { model, asksFirst }, hostsOf));

  if (canAddServers) {
    app.post("/api/servers", bodyLimit({ maxSize: 1000 }), async (c) => {
      const { url } = await c.req.json();
      if (!isWebUrl(url)) return c.text("Give an address that starts with https:// or http://.", 400);
      if (addedUrls(c).length >= MOST_ADDED) return c.text("Remove a server first.", 400);
      const server = addedServer(url);
      const listing = (await hostOf(c, server)).tools().catch(() => undefined);
      if (!(await Promise.race([listing, pause(ADDING_MS)]))) {
        await connections.end(keyOf(c, server.id));
        return c.text("No MCP server answered at that address.", 400);
      }
      saveAddedUrls(c, [...addedUrls(c), new URL(url).href]);
      return c.body(null, 204);
    });
    app.delete("/api/servers/:id", async (c) => {
      saveAddedUrls(
        c,
        addedUrls(c).filter((url) => addedServer(url).id !== c.req.param("id")),
      );
      await connections.end(keyOf(c, c.req.param("id")));
      return c.body(null, 204);
    });
  }

  app.use(serveStatic({ root: pageFolder }));
  app.onError((error, c) => {
    if ("getResponse" in error) return error.getResponse();
    if (error instanceof SyntaxError) return c.text("The request is not JSON.", 400);
    if (error instanceof ZodError) return c.text("The request does not have the expected form.", 400);
    if (error instanceof CasementError)
      return c.text(error.message, error.code === "invalid-option" ? 400 : 502);
    console.error(`${c.req.method} ${c.req.path} failed: ${error.name}`);
    return c.text("The server could not answer.", 500);
  });
  return app;
}

import { serveStatic } from "@hono/node-server/serve-static";
import { CasementError, createHosts } from "casement/server";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { ZodError } from "zod";
import type { Session } from "../shared.js";
import { addedRoutes, takeOverAdded } from "./added.js";
import { chatRoutes } from "./chats.js";
import { RunningTurns } from "./running.js";
import { addedServer, type McpServer, optionsFor } from "./servers.js";
import type { Store } from "./store.js";
import type { Assistant } from "./turn.js";
import { signIn, userOf } from "./user.js";

interface AppOptions extends Assistant {
  modelName: string | null;
  store: Store;
  builtIn: McpServer[];
  canAddServers: boolean;
  pageFolder: string;
}

export function createApp(options: AppOptions): { app: Hono; close(): Promise<void> } {
  const { model, asksFirst, modelName, store, builtIn, canAddServers, pageFolder } = options;
  const serversOf = (user: string): McpServer[] => [
    ...builtIn,
    ...(canAddServers ? store.addedUrls(user) : []).map(addedServer),
  ];
  const hosts = createHosts({
    user: userOf,
    servers: (user) => Object.fromEntries(serversOf(user).map((server) => [server.id, optionsFor(server)])),
    secret: store.secret(),
    store: store.calls,
  });
  const turns = new RunningTurns();
  const app = new Hono();

  app.use(async (c, next) => {
    // Anyone who reaches this example can spend its key, so another site's name must not lead here.
    if (!["127.0.0.1", "localhost"].includes(new URL(c.req.url).hostname))
      return c.text("Unknown host.", 403);
    c.header("content-security-policy", "frame-ancestors 'none'");
    return next();
  }, csrf());

  app.get("/api/session", (c) => {
    const user = signIn(c);
    takeOverAdded(c, store, user);
    const servers = serversOf(user).map(({ id, name, isAdded }) => ({ id, name, isAdded }));
    return c.json({ modelName, canAddServers, servers } satisfies Session);
  });
  app.all("/api/widgets", (c) => hosts.handle(c.req.raw));
  app.use("/api/*", async (c, next) =>
    userOf(c.req.raw) ? next() : c.text("Reload the page to sign in.", 401),
  );
  app.route("/api", chatRoutes(store, turns, hosts, { model, asksFirst }));
  if (canAddServers) app.route("/api/servers", addedRoutes(store, hosts));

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
  return { app, close: () => turns.close().then(hosts.close) };
}

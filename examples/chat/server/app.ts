import { serveStatic } from "@hono/node-server/serve-static";
import {
  createUIMessageStreamResponse,
  type LanguageModel,
  stepCountIs,
  streamText,
  toUIMessageStream,
} from "ai";
import { aiMessages, aiTools } from "casement/ai";
import { CasementError, type ServerHost } from "casement/server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { csrf } from "hono/csrf";
import type { Session } from "../shared.js";
import type { Connections } from "./connections.js";
import { addedServer, BUILT_IN, connect, type McpServer } from "./servers.js";
import { addedUrls, isWebUrl, saveAddedUrls, signIn, userOf } from "./user.js";

const MOST_ADDED = 8;

interface AppOptions {
  model: LanguageModel;
  modelName: string | null;
  connections: Connections;
  canAddServers: boolean;
  pageFolder: string;
}

export function createApp({ model, modelName, connections, canAddServers, pageFolder }: AppOptions): Hono {
  const serversOf = (c: Context): McpServer[] => [
    ...BUILT_IN,
    ...(canAddServers ? addedUrls(c) : []).map(addedServer),
  ];
  const keyOf = (c: Context, id: string): string => `${userOf(c)} ${id}`;
  const hostOf = (c: Context, server: McpServer): Promise<ServerHost> =>
    connections.host(keyOf(c, server.id), (onLost) => connect(server, onLost));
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

  app.post("/api/chat", bodyLimit({ maxSize: 32 * 2 ** 20 }), async (c) => {
    const { messages, modelContext } = await c.req.json();
    // A server that is down costs the model its tools, and not the user their turn.
    const onError = (_: unknown, id?: string): void => console.warn(`The server ${id} is not available.`);
    const hosts: Record<string, ServerHost> = {};
    const servers = serversOf(c);
    for (const [at, outcome] of (await Promise.allSettled(servers.map((one) => hostOf(c, one)))).entries()) {
      const { id } = servers[at]!;
      if (outcome.status === "fulfilled") hosts[id] = outcome.value;
      else onError(outcome.reason, id);
    }
    const tools = await aiTools(hosts, { onError });
    const { stream } = streamText({
      model,
      tools,
      instructions:
        "You are a concise assistant. Some tools show the user a widget: do not repeat what it shows.",
      messages: await aiMessages(messages, { tools, modelContext }),
      stopWhen: stepCountIs(6),
      abortSignal: c.req.raw.signal,
      // The whole error holds the request, and a provider's message may quote the key.
      onError: ({ error }) =>
        console.error(
          `The model failed: ${(error as Error).name}`,
          Reflect.get(Object(error), "statusCode") ?? "",
        ),
    });
    return createUIMessageStreamResponse({ stream: toUIMessageStream({ stream, tools }) });
  });

  if (canAddServers) {
    app.post("/api/servers", bodyLimit({ maxSize: 1000 }), async (c) => {
      const { url } = await c.req.json();
      if (!isWebUrl(url)) return c.text("Give an address that starts with https:// or http://.", 400);
      if (addedUrls(c).length >= MOST_ADDED) return c.text("Remove a server first.", 400);
      const host = await hostOf(c, addedServer(url)).catch(() => undefined);
      if (!host) return c.text("No MCP server answered at that address.", 400);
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
    if (error instanceof CasementError)
      return c.text(error.message, error.code === "invalid-option" ? 400 : 502);
    console.error(`${c.req.method} ${c.req.path} failed: ${error.name}`);
    return c.text("The server could not answer.", 500);
  });
  return app;
}

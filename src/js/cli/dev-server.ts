import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFile, readdir } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { type WebSocket, WebSocketServer } from "ws";
import {
  MESSAGE_BYTES,
  type PlaygroundConfig,
  type PlaygroundEvent,
  SOCKET_PROTOCOL,
  type Source,
  TOKEN_HEADER,
} from "./dev-config.js";
import { startSandbox } from "./sandbox-server.js";
import { relaySocket } from "./socket-relay.js";
import type { Target } from "./target.js";
import { describe, printable } from "./upstream.js";
import { watchEdits } from "./watch.js";

export interface PlaygroundOptions {
  /** 0 takes a free port. */
  port: number;
  /** The package's built files. */
  dist: string;
  /** A folder of further files for the page. */
  extraFiles?: string;
  sources: (Source & Partial<Target>)[];
  /** The paths in which to follow edits. An empty list means the current folder's source files. */
  watch?: string[];
}

export interface Playground {
  /** Holds the token. */
  url: string;
  close(): Promise<void>;
}

const CALLBACK_PATH = "/oauth/callback";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

// A srcdoc widget inherits this CSP, so it restricts no loads: the widget's own policy must be the
// only one that its author sees at work.
const HEADERS = new Map([
  ["content-security-policy", "frame-ancestors 'none'"],
  ["x-frame-options", "DENY"],
  ["x-content-type-options", "nosniff"],
  ["cross-origin-opener-policy", "same-origin"],
  ["cross-origin-resource-policy", "same-origin"],
  ["referrer-policy", "same-origin"],
  ["cache-control", "no-store"],
]);

/** Requests are looked up in this list, so no part of one ever becomes a path. */
async function listFiles({ dist, extraFiles }: PlaygroundOptions): Promise<Map<string, string>> {
  const page = join(dist, "playground");
  const files = new Map([
    ["/", join(page, "index.html")],
    ["/casement.wasm", join(dist, "casement.wasm")],
  ]);
  for (const folder of extraFiles ? [page, extraFiles] : [page]) {
    for (const name of await readdir(folder)) files.set(`/${name}`, join(folder, name));
  }
  return files;
}

function reply(
  response: ServerResponse,
  status: number,
  body: string | Buffer,
  type = "text/plain; charset=utf-8",
): void {
  response.writeHead(status, { "content-type": type }).end(body);
}

/**
 * Threat: another page in the user's browser, or a widget, drives a server that runs with the user's
 * rights. So `Host` must be loopback (against DNS rebinding), `Origin` must be the page's own (a
 * widget's is `null`), and all but the static files need a token that only the terminal shows.
 */
export async function startPlayground(options: PlaygroundOptions): Promise<Playground> {
  const token = Buffer.from(randomBytes(24).toString("base64url"));
  const files = await listFiles(options);
  const listeners = new Set<WebSocket>();
  const announce = (event: PlaygroundEvent): void =>
    listeners.forEach((page) => page.send(JSON.stringify(event)));
  const watcher =
    options.watch &&
    (await watchEdits(options.watch, (file) => {
      console.log(`Edited: ${printable(file)}`);
      announce({ kind: "edited", file });
    }));

  const server = createServer();
  await once(server.listen(options.port, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const origins = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).origin);
  const sandbox = await startSandbox({ port: 0, hostOrigins: origins });
  const config: PlaygroundConfig = {
    sources: options.sources.map((source) => ({ ...source, signIn: undefined })),
    sandboxPort: sandbox.port,
    followsEdits: !!watcher,
  };
  const routes = new Map(options.sources.map(({ id, connect }) => [`/mcp/${id}`, connect]));
  const signIn = options.sources.find((source) => source.signIn)?.signIn;

  /** Why a request is not from the playground's own page, if it is not. */
  function foreignness({ headers }: IncomingMessage): string | undefined {
    const own = `http://${headers.host?.toLowerCase()}`;
    if (!origins.includes(own)) return `Open the playground at ${origins[0]}.`;
    if ((headers.origin ?? own) !== own) return "Other origins are refused.";
  }

  function isToken(text: unknown): boolean {
    const given = Buffer.from(String(text));
    return given.length === token.length && timingSafeEqual(given, token);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(HEADERS);
    const refusal = foreignness(request);
    if (refusal) return reply(response, 403, refusal);

    const [path = "", ...query] = request.url?.split("?") ?? [];
    const file = files.get(path);
    if (file) return reply(response, 200, await readFile(file), TYPES[extname(file)]);
    // The authorization server sends the user here, with a secret of its own in place of the token.
    if (path === CALLBACK_PATH && signIn) {
      return signIn.finish(new URLSearchParams(query.join("?"))).then(
        () => {
          announce({ kind: "signed-in" });
          reply(response, 200, "You are signed in. Close this tab and go back to the playground.");
        },
        (error) => reply(response, 400, `The sign-in failed: ${describe(error)}`),
      );
    }

    if (!isToken(request.headers[TOKEN_HEADER])) {
      return reply(response, 403, "Open the link that the terminal shows. It holds this run's token.");
    }
    if (path === "/config") return reply(response, 200, JSON.stringify(config), "application/json");
    reply(response, 404, "Not found.");
  }

  const relayed = new Map<WebSocket, Promise<unknown>>();
  const sockets = new WebSocketServer({
    server,
    maxPayload: MESSAGE_BYTES,
    handleProtocols: () => SOCKET_PROTOCOL,
    verifyClient: ({ req }: { req: IncomingMessage }) =>
      !foreignness(req) && isToken(req.headers["sec-websocket-protocol"]?.split(/, */)[1]),
  });
  sockets.on("connection", (page, { url = "" }) => {
    // The socket closes after an error, and that is what ends its work.
    page.on("error", () => {});
    if (url === "/events") return void listeners.add(page.once("close", () => listeners.delete(page)));
    const connect = routes.get(url);
    if (!connect) return page.close();
    // A server that is on its way out may still hold a port or a lock that the new one needs.
    const leaving = [...relayed].flatMap(([other, done]) => (other.readyState === other.OPEN ? [] : [done]));
    relayed.set(
      page,
      relaySocket(page, connect(origins[0] + CALLBACK_PATH), Promise.all(leaving)).finally(() =>
        relayed.delete(page),
      ),
    );
  });

  server.on("request", (request, response) => {
    handle(request, response).catch((error) => {
      console.error(`The playground could not answer a request: ${error}`);
      response.destroy();
    });
  });

  return {
    // A browser sends no fragment to any server.
    url: `${origins[0]}/#token=${token}`,
    async close() {
      server.close();
      for (const page of sockets.clients) page.terminate();
      await Promise.all([sandbox.close(), watcher?.close(), ...relayed.values()]);
      server.closeAllConnections();
    },
  };
}

/** Serves until the user stops it, then stops every server that it started. */
export async function runPlayground(options: PlaygroundOptions): Promise<void> {
  const playground = await startPlayground(options).catch((error) => {
    if (error.code !== "EADDRINUSE") throw error;
    throw new Error(`Port ${options.port} is in use. Choose another with --port, or leave it out.`);
  });
  const stopped = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
  console.log(`Casement playground: ${playground.url}\nPress Ctrl+C to stop.`);
  await stopped;
  await playground.close();
}

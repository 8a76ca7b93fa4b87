import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFile, readdir } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type PlaygroundConfig, type Source, TOKEN_HEADER } from "./dev-config.js";
import { createRelay } from "./relay.js";
import { startSandbox } from "./sandbox-server.js";

export interface PlaygroundOptions {
  /** 0 takes a free port. */
  port: number;
  /** The package's built files. */
  dist: string;
  /** A folder of further files for the page. */
  extraFiles?: string;
  sources: (Source & { connect?: () => Transport })[];
}

export interface Playground {
  /** Holds the token. */
  url: string;
  close(): Promise<void>;
}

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

function reply(response: ServerResponse, status: number, body: string | Buffer, type = "text/plain"): void {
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
  const relays = new Map(
    options.sources.flatMap(({ id, connect }) => (connect ? [[`/mcp/${id}`, createRelay(connect)]] : [])),
  );

  const server = createServer();
  await once(server.listen(options.port, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const origins = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${port}`).origin);
  const sandbox = await startSandbox({ port: 0, hostOrigins: origins });
  const config: PlaygroundConfig = { sources: options.sources, sandboxPort: sandbox.port };

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(HEADERS);
    const own = `http://${request.headers.host?.toLowerCase()}`;
    if (!origins.includes(own)) return reply(response, 403, `Open the playground at ${origins[0]}.`);
    if ((request.headers.origin ?? own) !== own) return reply(response, 403, "Other origins are refused.");

    const path = request.url?.split("?")[0] ?? "";
    const file = files.get(path);
    if (file) return reply(response, 200, await readFile(file), TYPES[extname(file)]);

    const given = Buffer.from(String(request.headers[TOKEN_HEADER]));
    if (given.length !== token.length || !timingSafeEqual(given, token)) {
      return reply(response, 403, "Open the link that the terminal shows. It holds this run's token.");
    }
    if (path === "/config") return reply(response, 200, JSON.stringify(config), "application/json");
    return relays.get(path)?.handle(request, response) ?? reply(response, 404, "Not found.");
  }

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
      await Promise.all([sandbox.close(), ...[...relays.values()].map((relay) => relay.close())]);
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
  const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  console.log(`Casement playground: ${playground.url}\nPress Ctrl+C to stop.`);
  await stopped;
  await playground.close();
}

// Loopback servers for tests.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import { extname, join } from "node:path";
import selfsigned from "selfsigned";
import { root } from "../../scripts/tools.mjs";

const TYPES = {
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".html": "text/html",
  ".css": "text/css",
};
let certificate;

/** Serves `handler` on a free port. `requests` holds the URL of everything that arrived. */
export async function serve(handler, { tls = false, host = "127.0.0.1" } = {}) {
  if (tls)
    certificate ??= await selfsigned.generate([{ name: "commonName", value: "localhost" }], {
      algorithm: "sha256",
      keyType: "ec",
    });
  const server = tls
    ? https.createServer({ key: certificate.private, cert: certificate.cert })
    : http.createServer();
  const requests = [];
  server.on("request", async (request, response) => {
    requests.push(request.url);
    try {
      await handler(request, response, new URL(request.url, "http://server"));
    } catch (error) {
      response.writeHead(error.code === "ENOENT" ? 404 : 500).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return {
    origin: `${tls ? "https" : "http"}://${host}:${port}`,
    port,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export function send(response, type, body, headers = {}) {
  const contentType = type.startsWith("text/") ? `${type}; charset=utf-8` : type;
  response.writeHead(200, { "content-type": contentType, ...headers }).end(body);
}

export async function sendFile(response, path, headers) {
  send(response, TYPES[extname(path)] ?? "application/octet-stream", await readFile(path), headers);
}

/** A server that a contained widget must not reach. It answers everything, to anyone. */
export function listener(options) {
  return serve((request, response, url) => {
    const type = TYPES[extname(url.pathname)] ?? "text/html";
    send(response, type, url.searchParams.get("body") ?? "", { "access-control-allow-origin": "*" });
  }, options);
}

/**
 * A host page at `/` with `#chat` in it, and the built package under `/dist/`. `?csp=` sets the
 * page's policy. `routes` maps a path, or a prefix that ends in `/`, to a script's text or a handler.
 */
export function hostSite(routes = {}, options = {}) {
  return serve(async (request, response, url) => {
    const path = url.pathname;
    const route = routes[path] ?? routes[path.replace(/[^/]*$/, "")];
    if (typeof route === "function") return route(request, response, url);
    if (route) return send(response, "text/javascript", route);
    if (path.startsWith("/dist/")) return sendFile(response, join(root, path));
    if (path !== "/") return response.writeHead(404).end();
    const csp = url.searchParams.get("csp");
    const script = routes["/page.js"] ? `<script type="module" src="/page.js"></script>` : "";
    const page = `<!doctype html><html lang="en"><title>Host</title><link rel="icon" href="/dist/index.js">${script}<main id="chat"></main>`;
    send(response, "text/html", page, csp ? { "content-security-policy": csp } : {});
  }, options);
}

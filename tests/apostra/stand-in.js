// A stand-in for Apostra's MCP server, widget pages and storage bucket, all on loopback.
//
//   const standIn = await startStandIn();
//   // In the page, given mcpUrl, token and pageOrigin:
//   const requestInit = { headers: { authorization: `Bearer ${token}` } };
//   await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
//   const policy = { ...apostraPolicy(), pageOrigins: [pageOrigin] };
//   // standIn.examples lists calls for host.callFromModel.
//
// Widget pages must be HTTPS, so their certificate is self-signed, and a browser will not offer to
// accept it inside a frame. A person opens `trustUrl` once and accepts it there. Until then
// `fetch(trustUrl)` rejects; leave `pageOrigins` empty and all but uploads works as a srcdoc.
import { randomUUID } from "node:crypto";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { serve } from "../support/servers.js";
import { createAccounts } from "./accounts.js";
import { startBucket } from "./bucket.js";
import { startPages } from "./pages.js";
import { createServer } from "./server.js";

/**
 * `pageOrigin` names the pages' origin, for a browser that resolves that name to `pagePort`.
 * `tlsBucket` is for WebKit, where an HTTPS page cannot reach plain HTTP on loopback.
 */
export async function startStandIn({ pageOrigin, tlsBucket = false } = {}) {
  const bucket = await startBucket({ tls: tlsBucket });
  const pages = await startPages(bucket.origin);
  pageOrigin ??= pages.origin;
  bucket.origins.add(pageOrigin);

  const defaults = { capabilityMs: 600_000, uploadMs: 300_000, inspectMs: 3000, holdMs: 25_000 };
  const state = {
    accounts: createAccounts(),
    bucket,
    pages,
    pageOrigin,
    /** `pageUrl` replaces the URL of every widget's page; `null` leaves the page out. */
    settings: { ...defaults },
    /** Every tool call, as `{ account, name, arguments, _meta, result, cancelled }`. */
    calls: [],
    /** By tool name, functions that each run once, ahead of a call. A returned result replaces it. */
    before: new Map(),
  };
  const mcp = await serve(mcpEndpoint(state));

  return {
    mcpUrl: `${mcp.origin}/mcp/v3`,
    /** Signs in the account "acme". Each name in accounts.js is a token. */
    token: "acme",
    pageOrigin,
    pagePort: pages.port,
    trustUrl: `${pageOrigin}/trust`,
    examples: [
      { name: "open_creative_library", arguments: { advertiserId: "adv-acme" } },
      { name: "upload_creative_asset", arguments: { advertiserId: "adv-acme" } },
      { name: "open_variant_gallery", arguments: { sessionId: "session-acme" } },
    ],
    bucket,
    pages,
    settings: state.settings,
    calls: state.calls,
    before: (name, ...steps) => state.before.set(name, steps),
    reset() {
      state.accounts = createAccounts();
      state.before.clear();
      Object.assign(state.settings, defaults, { pageUrl: undefined });
      for (const log of [state.calls, bucket.puts, bucket.before, bucket.requests, pages.requests])
        log.length = 0;
    },
    close: () => [mcp, pages, bucket].forEach((server) => server.close()),
  };
}

function mcpEndpoint(state) {
  const sessions = new Map();

  async function openSession(account) {
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(`${account} ${id}`, transport),
    });
    await createServer(account, state).connect(transport);
    return transport;
  }

  return async (request, response, url) => {
    const { origin = "", authorization = "", "mcp-session-id": id } = request.headers;
    if (/^https?:\/\/(127\.0\.0\.1|([\w-]+\.)*localhost)(:\d+)?$/.test(origin)) {
      response.setHeader("access-control-allow-origin", origin);
      response.setHeader("access-control-allow-methods", "GET, POST, DELETE");
      response.setHeader(
        "access-control-allow-headers",
        request.headers["access-control-request-headers"] ?? "",
      );
      response.setHeader("access-control-expose-headers", "mcp-session-id");
    } else if (origin) return response.writeHead(403).end();
    if (url.pathname !== "/mcp/v3") return response.writeHead(404).end();
    if (request.method === "OPTIONS") return response.writeHead(204).end();
    // Nothing is pushed, and each idle stream would hold one of a browser's six connections.
    if (request.method === "GET") return response.writeHead(405).end();
    const account = authorization.replace(/^Bearer /, "");
    if (!state.accounts.has(account)) return response.writeHead(401).end();
    const transport = id ? sessions.get(`${account} ${id}`) : await openSession(account);
    return transport ? transport.handleRequest(request, response) : response.writeHead(404).end();
  };
}

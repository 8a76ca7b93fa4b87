// An MCP server behind OAuth, and its authorization server, both made of the SDK's own handlers.
import { randomUUID } from "node:crypto";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { mcpAuthRouter } from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { serve } from "../../support/servers.js";

export async function startProtectedServer({ issuer } = {}) {
  const [authApp, mcpApp] = [createMcpExpressApp(), createMcpExpressApp()];
  const headersSeen = { auth: [], mcp: [] };
  const serveApp = (app, name) =>
    serve((request, response) => (headersSeen[name].push(request.headers), app(request, response)));
  const [auth, mcp] = [await serveApp(authApp, "auth"), await serveApp(mcpApp, "mcp")];
  const [clients, challenges, valid, issued] = [new Map(), new Map(), new Set(), []];
  const scopes = { asked: [], needed: [] };
  function issue() {
    const tokens = { access_token: randomUUID(), refresh_token: randomUUID(), token_type: "bearer" };
    valid.add(tokens.access_token);
    issued.push(tokens.access_token, tokens.refresh_token);
    return tokens;
  }
  const provider = {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (client) => (clients.set(client.client_id, client), client),
    },
    async authorize(client, { redirectUri, state, codeChallenge, scopes: asked }, response) {
      scopes.asked = asked;
      const code = randomUUID();
      challenges.set(code, codeChallenge);
      const link = (id, query) =>
        `<a id="${id}" href="${redirectUri}?${new URLSearchParams({ state, ...query })}">${id}</a>`;
      response.send(
        link("allow", { code }) +
          link("forged", { code, iss: "https://other.example" }) +
          link("deny", { error: "access_denied" }),
      );
    },
    challengeForAuthorizationCode: async (client, code) => challenges.get(code),
    exchangeAuthorizationCode: async () => issue(),
    exchangeRefreshToken: async () => issue(),
    async verifyAccessToken(token) {
      if (!valid.has(token)) throw new InvalidTokenError("Expired");
      return { token, clientId: "any", scopes: scopes.asked, expiresAt: Date.now() / 1000 + 60 };
    },
  };
  const registrations = [];
  authApp.post("/register", (request, response, next) => (registrations.push(request.body), next()));
  authApp.use(
    mcpAuthRouter({ provider, issuerUrl: new URL(issuer ?? auth.origin), baseUrl: new URL(auth.origin) }),
  );

  const url = `${mcp.origin}/mcp`;
  mcpApp.get("/about", (request, response) =>
    response.json({ resource: url, authorization_servers: [auth.origin] }),
  );
  const resourceMetadataUrl = `${mcp.origin}/about`;
  mcpApp.use(
    "/mcp",
    requireBearerAuth({ verifier: provider, requiredScopes: scopes.needed, resourceMetadataUrl }),
  );
  mcpApp.all("/mcp", async (request, response) => {
    const server = new McpServer({ name: "Protected", version: "1" });
    server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: '"signed in"' }] }));
    const transport = new StreamableHTTPServerTransport({});
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  return {
    url,
    issued,
    headersSeen,
    clients,
    registrations,
    scopes,
    expire: () => valid.clear(),
    close: () => (auth.close(), mcp.close()),
  };
}

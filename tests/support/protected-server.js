// The official MCP handler behind OAuth, with `oidc-provider` as its authorization server.
import { text as bodyOf } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import Provider from "oidc-provider";
import { account, sdkServer, tool } from "./account-server.js";
import { until } from "./browser.js";
import { send, serve } from "./servers.js";

const FORM = `<!doctype html><title>Notes</title><form method="post"><input name="user">
  <button id="allow">Allow</button><button id="deny" name="deny" value="1">Deny</button></form>`;

/** One page asks who the user is and whether they agree, every time. */
async function interact(provider, resource, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") return send(response, "text/html", FORM);
  const form = new URLSearchParams(await bodyOf(request));
  if (form.has("deny")) return provider.interactionFinished(request, response, { error: "access_denied" });
  const accountId = form.get("user");
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(resource, params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

/**
 * The tool `publish` needs the scope "write". `issued` has every token, and `exchanges` the kind of each
 * request for one. `options` are the provider's, and `html` is the widget. A `listener` serves in place of the accounts.
 */
export async function protectedServer({ html = "<p>Notes", features, ...options } = {}) {
  const [accounts, issued, exchanges, tokens, headersSeen] = [{}, [], [], [], []];
  const accountOf = (user) =>
    (accounts[user] ??= { ...account(user), tools: [...account().tools, tool("publish")], html });

  // Another site than the chat's, as a real one is.
  const auth = await serve(
    async (request, response) => {
      headersSeen.push(request.headers);
      await server.beforeAuth?.(request);
      if (server.authStatus) return response.writeHead(server.authStatus).end(server.authBody);
      if (!request.url.startsWith("/interaction/")) return callback(request, response);
      return interact(provider, url, request, response);
    },
    { host: "localhost" },
  );
  const mcp = await serve(async (request, response, { pathname }) => {
    const about = { resource: url, authorization_servers: [auth.origin], ...server.about };
    if (pathname === "/about") return send(response, "application/json", JSON.stringify(about));
    const token = await provider.AccessToken.find(request.headers.authorization?.slice("Bearer ".length));
    const refuse = (status, more) =>
      response
        .writeHead(status, { "www-authenticate": `Bearer ${more}, resource_metadata="${mcp.origin}/about"` })
        .end();
    if (!token && server.takesAnyone)
      return toNodeHandler(createMcpHandler(() => sdkServer(accountOf("anyone"))))(request, response);
    if (token?.aud !== url) return refuse(401, `error="invalid_token", scope="${server.scope ?? "read"}"`);
    if (request.headers["mcp-name"] === "publish" && !token.scopes.has("write"))
      return refuse(403, `error="insufficient_scope", scope="write"`);
    if (server.listener) return server.listener(request, response);
    return toNodeHandler(createMcpHandler(() => sdkServer(accountOf(token.accountId))))(request, response);
  });
  const url = `${mcp.origin}/mcp`;

  const provider = new Provider(auth.origin, {
    scopes: ["openid", "offline_access", "read", "write"],
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    // A refresh token that comes twice then ends the whole grant.
    rotateRefreshToken: true,
    cookies: { keys: [crypto.randomUUID()] },
    ttl: { AccessToken: 3600, Grant: 3600, Interaction: 3600, RefreshToken: 3600, Session: 3600 },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      revocation: { enabled: true, allowedPolicy: () => true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: "read write" }) },
      ...features,
    },
    ...options,
  });
  provider.on("grant.success", ({ body, oidc }) => {
    exchanges.push(oidc.params.grant_type);
    issued.push(body.access_token, body.refresh_token);
    tokens.push(oidc.entities.AccessToken);
  });
  const callback = provider.callback();
  const tokensOf = (user) => tokens.filter(({ accountId }) => accountId === user);

  const server = {
    url,
    auth,
    mcp,
    provider,
    issued,
    exchanges,
    headersSeen,
    accountOf,
    expire: (user) => Promise.all(tokensOf(user).map((token) => token.destroy())),
    async revoke(user) {
      await server.expire(user);
      for (const { grantId } of tokensOf(user)) await provider.RefreshToken.revokeByGrantId(grantId);
    },
    /** Fills in the provider's page with no browser, and gives the address that it sends the user back to. */
    async visit(page, answer) {
      const cookies = new Map();
      for (let [address, init] = [page, {}]; ;) {
        if (!address.startsWith(auth.origin)) return address;
        const headers = { cookie: [...cookies.values()].join("; ") };
        const response = await fetch(address, { ...init, headers, redirect: "manual" });
        for (const cookie of response.headers.getSetCookie())
          cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
        if (response.status >= 400) throw new Error(await response.text());
        init = response.ok ? { method: "POST", body: new URLSearchParams(answer) } : {};
        address = new URL(response.headers.get("location") ?? "", address).href;
      }
    },
    close: () => (auth.close(), mcp.close()),
  };
  return server;
}

/** In a browser whose page has just opened the sign-in. It comes back to that page. */
export async function signInAtTab(browser, user, button = "#allow") {
  const { driver } = browser;
  const home = await driver.getWindowHandle();
  const others = async () => (await driver.getAllWindowHandles()).filter((handle) => handle !== home);
  await driver.switchTo().window(await until(async () => (await others())[0], "the sign-in's tab"));
  await until(async () => (await driver.getTitle()) === "Notes", "the provider's page");
  await browser.type("input", user);
  // The tab closes itself, perhaps before the click is acknowledged.
  await browser.run((button) => void setTimeout(() => document.querySelector(button).click(), 50), button);
  if (button !== "#allow") {
    await until(async () => (await driver.getTitle()) === "You did not sign in", "the callback's page");
    await driver.close();
  }
  await driver.switchTo().window(home);
  await until(async () => (await others()).length === 0, "the tab to close");
}

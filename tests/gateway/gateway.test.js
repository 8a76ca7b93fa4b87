import assert from "node:assert/strict";
import { after, afterEach, describe, before, test } from "node:test";
import { openBrowser, until } from "../support/browser.js";
import { startGateway } from "./gateway.js";
import { startSite } from "./proxy.js";
import { startUpstream } from "./upstream.js";

const [upstream, site, unlistedSite] = [await startUpstream(), await startSite(), await startSite()];
// These tests reload the page far more often than a person does, and each load has a new allowance.
const ROOMY = { RATE_LIMIT_HIGH_RPM: "1000", ALLOWED_ORIGINS: site.origin };
const gateway = await startGateway(`${upstream.origin}/mcp`, ROOMY);
site.target = gateway.url;
// West of UTC, an expiry that is read as local time lies hours too late.
const browser = await openBrowser({ env: { TZ: "America/Los_Angeles" } });
const [first, second] = [browser.frame("#widget-1"), browser.frame("#widget-2")];

after(async () => {
  await browser.close();
  await gateway.close();
  for (const server of [upstream, site, unlistedSite]) server.close();
});
afterEach(() => {
  site.tamper = upstream.gate = undefined;
});

async function openHost(options, grants = {}, page = site) {
  await browser.goto(page.origin);
  await browser.until(() => !!window.openHost);
  site.exchanges.length = upstream.calls.length = 0;
  const defaults = {
    url: "/gateway/",
    serverId: gateway.serverId,
    token: gateway.token,
    callsPerMinute: 600,
  };
  await browser.run((...input) => openHost(...input), { ...defaults, ...options }, grants);
}
const show = (name = "counter") => browser.run((tool) => show(tool), `demo-open-${name}`);
const call = (name, n = 0, frame = first) => frame.run((...input) => call(...input), name, { n });
const count = async (name, n, frame) =>
  assert.deepEqual((await call(name, n, frame)).structuredContent, { n });
const bridged = () => site.exchanges.filter(({ path }) => path.startsWith("/appbridge/"));
const sessions = () => bridged().filter(({ path }) => path === "/appbridge/sessions");
const ran = (name) => upstream.calls.filter((made) => made.name === name).map((made) => made.n);
const diagnostic = (code) =>
  browser.until((wanted) => diagnostics.find((found) => found.code === wanted), code);

describe("through a same-origin proxy", () => {
  test("a widget renders with its launch _meta and calls an app-only tool", async () => {
    await openHost();
    assert.equal((await show())._meta, undefined);
    assert.deepEqual((await first.until(() => window.launch))._meta, { forWidget: "open_counter" });
    assert.deepEqual(bridged(), []);
    await first.click("button");
    await first.until(() => document.querySelector("output").value === "2");
    assert.deepEqual(ran("app_only"), [2]);
    const result = await first.run(() =>
      app.callServerTool({ name: "demo-app-only", _meta: { from: "widget" } }),
    );
    assert.deepEqual([result._meta, upstream.calls.at(-1)._meta.from], [{ forWidget: "app_only" }, "widget"]);
    assert.deepEqual(
      bridged().map(({ body }) => body.method ?? body.resourceUri),
      ["ui://demo/counter", "tools/call", "tools/call"],
    );
  });

  test("each resource gets its own session, made once however many calls wait for it", async () => {
    await openHost();
    await show();
    await show("other");
    await first.run(() => Promise.all([1, 2, 3].map((n) => call("app_audience", { n }))));
    await count("demo-both", 4, second);
    assert.deepEqual(
      sessions().map(({ body }) => body.resourceUri),
      ["ui://demo/counter", "ui://demo/other"],
    );
    assert.ok(bridged().at(-1).path.includes(JSON.parse(sessions()[1].answer).appSessionId));
    assert.deepEqual(ran("app_audience").toSorted(), [1, 2, 3]);
  });

  test("the model can neither see nor call an app-only tool", async () => {
    await openHost();
    const names = await browser.run(async () => (await host.modelTools()).map((tool) => tool.name));
    assert.deepEqual(names.filter((name) => !name.includes("open")).toSorted(), [
      "demo-both",
      "demo-model-only",
      "demo-no-audience",
    ]);
    for (const name of ["app_only", "demo-app-only"]) {
      await assert.rejects(
        browser.run((tool) => host.callFromModel({ name: tool }), name),
        { code: "tool-unknown" },
      );
    }
    await browser.run(() => host.callFromModel({ name: "demo-model-only" }));
    assert.deepEqual(
      upstream.calls.map((made) => made.name),
      ["model_only"],
    );
  });

  test("a widget is refused a model-only tool, with the gateway's own JSON-RPC error", async () => {
    await openHost();
    await show();
    for (const name of ["model_only", "demo-model-only", "demo-no-audience", "open_counter"]) {
      const { code, message } = await call(name);
      assert.equal(code, -32601);
      assert.match(message, new RegExp(`Tool not found: ${name}`));
    }
    assert.match((await call("demo-open-counter")).message, /not open to the app/);
    assert.equal(upstream.calls.length, 1);
  });

  test("a tool that allowCall denies cannot be called by its other name", async () => {
    await openHost({}, { denied: ["both", "app_only"] });
    await show();
    for (const name of ["both", "demo-both", "app_only", "demo-app-only"]) await call(name, 1);
    assert.deepEqual([ran("both"), ran("app_only")], [[], []]);

    await openHost({}, { denied: [] });
    await show();
    for (const name of ["both", "demo-both", "app_only"]) await count(name, 2);
    assert.deepEqual([ran("both"), ran("app_only")], [[2, 2], [2]]);
  });

  test("a wrong MCP session is refused, after one new session and no more", async () => {
    await openHost();
    await show();
    const params = {
      session_id: "another",
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "t", version: "1" },
    };
    await gateway.api("/rpc", { jsonrpc: "2.0", id: 1, method: "initialize", params });
    site.tamper = ({ path, headers }) => /sessions\/.+/.test(path) && (headers["mcp-session-id"] = "another");
    assert.equal((await call("app_only", 1)).code, -32003);
    assert.deepEqual([sessions().length, bridged().length], [2, 4]);
    site.tamper = undefined;
    await count("app_only", 2);
    assert.deepEqual(ran("app_only"), [2]);
  });

  test("a wrong server is refused, and a widget cannot name one", async () => {
    await openHost();
    await show();
    await first.run(
      (id) => app.callServerTool({ name: "app_only", arguments: { n: 1 }, serverId: id, server_id: id }),
      gateway.emptyServerId,
    );
    assert.deepEqual(
      Object.keys(bridged()[1].body.params).filter((key) => /server/.test(key)),
      [],
    );
    site.tamper = ({ body }) =>
      body.method === "tools/call" && (body.params.serverId = gateway.emptyServerId);
    assert.equal((await call("app_only", 2)).code, -32003);
    assert.deepEqual(ran("app_only"), [1]);
    site.tamper = undefined;

    await openHost({ serverId: gateway.emptyServerId });
    const asWidget = () =>
      client.callTool({ name: "app_only" }, { caller: { widgetId: "w", resourceUri: "ui://demo/counter" } });
    await assert.rejects(browser.run(asWidget), { code: "resource-invalid" });
    await assert.rejects(openHost({ serverId: "unknown" }), {
      code: "gateway-apps-disabled",
      hint: /serverId/,
    });
    assert.deepEqual(upstream.calls, []);
  });

  test("only tools/call is bridged, and only while the gateway advertises it", async () => {
    await openHost();
    await show();
    const read = await first.run(() => app.readServerResource({ uri: "ui://demo/other" }));
    assert.deepEqual([read.contents[0].uri, bridged()], ["ui://demo/other", []]);
    site.tamper = (exchange) =>
      void (exchange.rewrite = (answer) => answer.replace('["tools/call"]', '["tools/none"]'));
    await openHost();
    await show();
    assert.deepEqual([(await call("app_only")).code, bridged()], [-32601, []]);
  });

  test("pages of one origin share the allowance", async () => {
    const options = { url: "/gateway", serverId: gateway.serverId, token: gateway.token, callsPerMinute: 8 };
    await openHost(options);
    const outcomes = await browser.run(async (given) => {
      const tab = Object.assign(document.createElement("iframe"), { src: "/" });
      await new Promise((resolve) => ((tab.onload = resolve), chat.append(tab)));
      const other = (await tab.contentWindow.connectContextForge(given)).client;
      const caller = { widgetId: "w", resourceUri: "ui://demo/counter" };
      const attempt = (through, ms) =>
        through.callTool({ name: "app_only" }, { caller, signal: AbortSignal.timeout(ms) }).then(
          () => "answer",
          (error) => error.name,
        );
      // Four requests may go at once, and each page's first call takes two.
      return [await attempt(other, 10_000), await attempt(client, 10_000), await attempt(other, 500)];
    }, options);
    assert.deepEqual([outcomes, bridged().length], [["answer", "answer", "TimeoutError"], 4]);
  });

  test("a call whose answer is lost is not repeated", async () => {
    await openHost();
    await show();
    site.tamper = ({ body }) => body.method === "tools/call" && "drop";
    assert.ok((await call("app_only", 1)).code < 0);
    await diagnostic("gateway-unreachable");
    await assert.rejects(
      browser.run(() => host.callFromModel({ name: "demo-both", arguments: { n: 2 } })),
      { code: "gateway-unreachable" },
    );
    assert.deepEqual([ran("app_only"), ran("both")], [[1], [2]]);
  });

  test("a model's call that is aborted is cancelled at the gateway", async () => {
    await openHost();
    upstream.gate = new Promise(() => {});
    await browser.run(() => {
      window.controller = new AbortController();
      host.callFromModel({ name: "demo-both" }, { signal: controller.signal }).catch(() => {});
    });
    await until(() => ran("both").length);
    await browser.run(() => controller.abort());
    await until(() =>
      site.exchanges.find(({ body }) => body.method === "tools/call").answer?.includes("-32800"),
    );
  });

  test("sandbox tokens and permissions need approval, and popups get none", async () => {
    const attributes = () =>
      browser.run(() => [widgets[0].frame.getAttribute("sandbox"), widgets[0].frame.allow]);
    await openHost();
    await show("flags");
    assert.deepEqual(await attributes(), ["allow-scripts", ""]);
    await openHost({}, { sandbox: ["allow-forms", "allow-downloads"], permissions: ["clipboardWrite"] });
    await show("flags");
    assert.deepEqual(await attributes(), ["allow-scripts allow-forms", "clipboard-write"]);
  });

  test("a resource may give lone strings for lists, and may not leave out csp or sandbox", async () => {
    await openHost({}, { connect: ["https://api.localhost"] });
    await show("strings");
    assert.match(await browser.run(() => widgets[0].csp), /connect-src https:\/\/api\.localhost/);
    const tool = "demo-open-undeclared";
    await assert.rejects(
      browser.run((name) => host.mount(chat, { tool: name }), tool),
      { code: "resource-invalid", message: /csp or sandbox/ },
    );
    // The model still gets its result.
    const outcome = await browser.run((name) => host.callFromModel({ name }, { container: chat }), tool);
    assert.deepEqual([outcome.widget, outcome.modelResult.content[0].text], [undefined, "0"]);
    assert.match((await diagnostic("resource-invalid")).message, /csp or sandbox/);
  });

  test("the token is in the Authorization header and nowhere else", async () => {
    await openHost();
    await show();
    await count("app_only", 1);
    // A tool that has learnt the token and echoes it.
    site.tamper = (exchange) =>
      void (exchange.rewrite = (answer) => answer.replace("app_only", gateway.token));
    assert.deepEqual((await call("app_only"))._meta, { forWidget: "[token]" });
    site.tamper = ({ headers }) => (headers.authorization += "x");
    await call("app_only");
    await diagnostic("gateway-token");
    const unfit = await browser.run(
      (serverId, token) =>
        connectContextForge({ url: "/gateway", serverId, token: `${token}\nx` }).catch((error) => [
          error.code,
          error.stack,
        ]),
      gateway.serverId,
      gateway.token,
    );
    assert.equal(unfit[0], "gateway-token");
    const places = {
      unfit,
      widget: await first.run(() => [received, document.documentElement.outerHTML, location.href]),
      page: await browser.run(() => [diagnostics, document.documentElement.outerHTML]),
      requests: [site.requests, site.exchanges.map(({ body }) => body)],
      upstream: upstream.calls,
      console: await browser.consoleLines(),
    };
    assert.ok(places.widget[0].length > 3);
    for (const [name, place] of Object.entries(places))
      assert.ok(!JSON.stringify(place).includes(gateway.token), name);
  });

  test("a user who may only read is told which permission is missing, with no new session", async () => {
    const email = "reader@example.com";
    await gateway.api("/auth/email/admin/users", {
      email,
      password: `Aa1-${crypto.randomUUID()}`,
      is_admin: false,
    });
    await openHost({ token: gateway.mint(email) });
    await browser.run(async () => {
      await (widgets[0] = await host.mount(chat, { tool: "demo-open-counter" })).ready;
      widgets[0].frame.id = "widget-1";
    });
    site.exchanges.length = 0;
    await assert.rejects(
      browser.run(() => host.callFromModel({ name: "demo-model-only" })),
      { code: "gateway-permission", message: /tools\.execute/ },
    );
    await call("app_only", 1);
    assert.match((await diagnostic("gateway-permission")).message, /tools\.execute/);
    assert.ok(!site.exchanges.some(({ body }) => body.method === "initialize"));
    assert.deepEqual(upstream.calls, []);
  });

  test("the page's cookies go only if they are asked for, or there is no token", async (t) => {
    await openHost();
    await browser.run(() => void (document.cookie = "login=1"));
    t.after(() => browser.driver.manage().deleteAllCookies());
    const sent = async (options) => {
      site.exchanges.length = 0;
      await browser.run((options) => connectContextForge(options).then(() => {}), {
        url: "/gateway",
        serverId: gateway.serverId,
        ...options,
      });
      return site.exchanges[0].headers.cookie;
    };
    assert.equal(await sent({ token: gateway.token }), undefined);
    assert.equal(await sent({ token: gateway.token, credentials: "same-origin" }), "login=1");
    // As a proxy does that knows the user by the cookie.
    site.tamper = ({ headers }) => (headers.authorization ??= `Bearer ${gateway.token}`);
    assert.equal(await sent({}), "login=1");
  });

  test("a scoped token gives an error that names the scope, and an unscoped one works", async () => {
    const scopes = [
      { server_id: gateway.serverId },
      { permissions: ["tools.read", "tools.execute", "resources.read", "servers.use"] },
    ];
    for (const [index, scope] of [...scopes, undefined].entries()) {
      const { access_token } = await gateway.api("/tokens", {
        name: `token-${index}`,
        expires_in_days: 1,
        scope,
      });
      await openHost({ token: `Bearer ${access_token}\n` });
      await show();
      const result = await call("app_only", 1);
      if (scope)
        assert.match((await diagnostic("gateway-token-scoped")).hint, /scope has a server_id or permissions/);
      assert.deepEqual(result.structuredContent, scope ? undefined : { n: 1 });
    }
  });
});

describe("from another origin", () => {
  test("a listed origin works, and another gets an error that names ALLOWED_ORIGINS", async () => {
    await openHost({ url: gateway.url });
    await show();
    await count("app_only", 1);
    assert.deepEqual(site.exchanges, []);
    await assert.rejects(openHost({ url: gateway.url }, {}, unlistedSite), {
      code: "gateway-cors",
      hint: /ALLOWED_ORIGINS/,
    });
  });
});

describe("with 3-second, stateful sessions", () => {
  const settings = {
    ...ROOMY,
    MCPGATEWAY_MCP_APPS_SESSION_TTL: "3",
    USE_STATEFUL_SESSIONS: "true",
    TZ: "Asia/Tokyo",
  };
  before(() => gateway.restart(settings));

  test("a widget outlives its session in a time zone that is not UTC, and is never refused", async () => {
    await openHost();
    assert.ok(await browser.run(() => new Date().getTimezoneOffset() > 0));
    await show();
    let n = 0;
    for (const end = Date.now() + 7000; Date.now() < end;) await count("app_only", ++n);
    assert.equal(ran("app_only").length, n);
    assert.ok(sessions().length >= 3 && sessions().length <= 5, `${sessions().length} sessions`);
    assert.deepEqual(
      bridged().filter(({ answer }) => answer.includes('"error"')),
      [],
    );
    // The first session has indeed expired.
    const { path, body, headers } = bridged()[1];
    const late = await gateway.request(path, body, { "mcp-session-id": headers["mcp-session-id"] });
    assert.equal((await late.json()).error.code, -32003);
  });

  test("a widget and the model recover from a gateway restart", async () => {
    await openHost();
    await show();
    await count("app_only", 1);
    await gateway.stop();
    assert.ok((await call("app_only", 2)).code < 0);
    await diagnostic("gateway-unreachable");
    await gateway.restart(settings);
    await browser.run(() => host.callFromModel({ name: "demo-both", arguments: { n: 3 } }));
    await gateway.restart(ROOMY);
    await count("app_only", 4);
    // Now the AppBridge session is still fresh when the MCP session is lost.
    await gateway.restart(ROOMY);
    await count("app_only", 5);
    assert.deepEqual([ran("app_only"), ran("both")], [[1, 4, 5], [3]]);
    assert.equal(site.exchanges.filter(({ answer }) => answer?.includes("Session not found")).length, 3);
  });

  test("a gateway with the feature switched off gives an error that names the setting", async () => {
    await openHost();
    await show();
    await gateway.restart({ MCPGATEWAY_MCP_APPS_ENABLED: "false" });
    await call("app_only");
    const named = { code: "gateway-apps-disabled", hint: /MCPGATEWAY_MCP_APPS_ENABLED=true/ };
    assert.match((await diagnostic(named.code)).hint, named.hint);
    await assert.rejects(
      browser.run(() => (host.dropCache(), host.modelTools())),
      named,
    );
    await assert.rejects(openHost(), named);
  });
});

describe("at the gateway's default rate limit", () => {
  before(() => gateway.restart({ ALLOWED_ORIGINS: site.origin }));

  test("a widget that polls ten times a second keeps getting answers, starves no other and causes no 429", async (t) => {
    await openHost({ callsPerMinute: undefined });
    await show();
    // A second host on the same account has no allowance of its own.
    await browser.run((...input) => openHost(...input), {
      url: "/gateway",
      serverId: gateway.serverId,
      token: gateway.token,
    });
    await show("other");
    await first.run(() => {
      window.outcomes = [];
      window.poller = setInterval(
        async () => outcomes.push((await call("app_only", { n: 0 })).code ?? "answer"),
        100,
      );
    });
    await until(() => ran("app_only").length > 5);
    // Longer than the gateway's window.
    const start = bridged()[0].at;
    let n = 0;
    while (Date.now() < start + 70_000) {
      const before = ran("app_only").length;
      await count("both", ++n, second);
      assert.ok(
        ran("app_only").length - before <= 2,
        "the second widget waited behind the first one's backlog",
      );
    }
    const outcomes = await first.run(() => (clearInterval(poller), outcomes));
    const answers = outcomes.filter((outcome) => outcome === "answer").length;
    assert.deepEqual(new Set(outcomes), new Set(["answer", -32000]));
    assert.ok(outcomes.length > 300 && answers >= 12, `${answers} answers to ${outcomes.length} calls`);
    assert.ok(ran("app_only").length >= n, "the first widget was starved");
    const busiest = Math.max(
      ...bridged().map(
        ({ at }) => bridged().filter((other) => other.at >= at && other.at < at + 60_000).length,
      ),
    );
    t.diagnostic(
      `${outcomes.length} polls, ${answers} answered; ${n} answers to the other widget; ${busiest} requests in the busiest minute`,
    );
    assert.ok(busiest <= 24);
    assert.deepEqual(
      site.exchanges.filter(({ status }) => status === 429),
      [],
    );
  });

  test("control: unthrottled, the same widget gets a 429, and then nothing more is sent", async () => {
    await browser.goto(site.origin);
    await gateway.restart({ ALLOWED_ORIGINS: site.origin });
    await openHost({ callsPerMinute: 1e6 });
    await show();
    for (let n = 1; n < 30; n++) await count("app_only", n);
    for (let more = 0; more < 10; more++) assert.ok((await call("app_only")).code < 0);
    assert.deepEqual(
      bridged().map(({ status }) => status),
      [...Array(30).fill(200), 429],
    );
    assert.match((await diagnostic("gateway-rate-limited")).hint, /callsPerMinute.*RATE_LIMIT_HIGH_RPM/);

    // From another origin the 429 looks like a network error. The model's calls are not locked out.
    await openHost({ url: gateway.url });
    await show();
    await call("app_only");
    await diagnostic("gateway-rate-limited");
    for (let more = 0; more < 10; more++) assert.equal((await call("app_only")).code, -32000);
    await show("other");
  });
});

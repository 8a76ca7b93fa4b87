// Hand-made requests to the widgets' route.
import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { test } from "node:test";
import { mcpUi, openai } from "casement/dialects";
import { createServerHost, unauthorized } from "casement/server";
import { account, SECRETS, text, tool, WIDGET } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { ask, hostOn, listen, names, post, routeOn, rpc } from "./setup.js";

const read = (url, uri, headers) => fetch(`${url}?${new URLSearchParams({ uri })}`, { headers });

test("a caller gets no model-only tool, unlisted tool, other resource or other method", async (t) => {
  const { url, state, host } = await routeOn(t);
  state.tools.push(
    tool("chart", { visibility: ["model"], resourceUri: WIDGET }, { description: "For the model" }),
  );
  const { tools } = (await ask(url, "tools/list")).result;
  assert.deepEqual(names(tools), ["card", "echo", "app-only", "chart"]);
  assert.equal(tools.at(-1).description, undefined, "only what the page needs to show its widget");

  for (const [method, params, code] of [
    ["tools/call", { name: "model-only" }, "tool-refused"],
    ["tools/call", { name: "chart" }, "tool-refused"],
    ["tools/call", { name: "unlisted" }, "tool-unknown"],
    ["resources/read", { uri: "file:///notes.txt" }, "read-refused"],
  ]) {
    const answer = await ask(url, method, params);
    assert.deepEqual([answer.result, answer.problem.code], [undefined, code]);
  }
  const asModel = {
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "model-only" },
    caller: "model",
  };
  assert.ok((await (await post(url, JSON.stringify(asModel))).json()).error);
  assert.equal((await (await read(url, "file:///notes.txt")).json()).problem.code, "read-refused");
  for (const method of ["initialize", "prompts/list", "prompts/get", "resources/subscribe", "ui/message"]) {
    assert.ok((await ask(url, method, {})).error, method);
  }
  assert.deepEqual(
    (await ask(url, "resources/list")).result.resources.map(({ uri }) => uri),
    [WIDGET],
  );
  assert.deepEqual([state.calls, state.reads], [[], []]);

  assert.match((await ask(url, "tools/call", { name: "app-only" })).result.content[0].text, /ada/);
  assert.deepEqual((await host.callFromModel({ name: "model-only" })).result, text("model-only for ada"));
  await assert.rejects(host.callFromModel({ name: "app-only" }), { code: "tool-refused" });
});

test("a dialect's declarations bind the route and the model", async (t) => {
  const { url, state, host } = await routeOn(t, account(), { dialects: [openai, mcpUi] });
  const declared = (name, _meta) => tool(name, undefined, { _meta });
  state.tools = [
    declared("card", { "openai/outputTemplate": WIDGET }),
    declared("closed", { "openai/widgetAccessible": false }),
    declared("private", { "openai/visibility": "private", "openai/widgetAccessible": true }),
    tool("model-only", { visibility: ["model"] }),
  ];
  assert.deepEqual(names((await ask(url, "tools/list")).result.tools), ["private", "card"]);
  for (const name of names(state.tools)) await ask(url, "tools/call", { name });
  assert.deepEqual(state.calls, ["private"]);
  assert.deepEqual(names(await host.modelTools()), ["card", "closed", "model-only"]);
  await assert.rejects(host.callFromModel({ name: "private" }), { code: "tool-refused" });

  const widget = { type: "resource", resource: { uri: WIDGET, mimeType: "text/html", text: "<p>Card" } };
  state.results.closed = { content: [...text("Shown").content, widget] };
  assert.deepEqual(await host.callFromModel({ name: "closed" }), {
    result: state.results.closed,
    modelResult: text("Shown"),
  });
});

test("a tool that is private to the Apps SDK is kept from the model with no dialect too", async (t) => {
  const { state, host } = await routeOn(t);
  const declared = (name, _meta) => tool(name, undefined, { _meta });
  state.tools = [
    declared("private", { "openai/visibility": "private" }),
    declared("public", { "openai/visibility": "public" }),
    declared("overruled", { "openai/visibility": "private", ui: { visibility: ["model"] } }),
  ];
  assert.deepEqual(names(await host.modelTools()), ["public", "overruled"]);
  await assert.rejects(host.callFromModel({ name: "private" }), { code: "tool-refused" });
  assert.deepEqual(state.calls, []);
});

test("a dialect does not open a tool that a gateway's metadata closes", async (t) => {
  const declared = (name, _meta, visibility) => ({
    ...tool(name),
    _meta,
    extensionMetadata: visibility && { "io.modelcontextprotocol/ui": { visibility } },
  });
  const marks = [
    { "openai/outputTemplate": WIDGET },
    { "openai/widgetAccessible": true },
    { "openai/visibility": "public" },
    { "openai/toolInvocation/invoking": "Working" },
  ];
  const appOnly = marks.map((mark, at) => declared(`app-only-${at}`, mark, ["app"]));
  const tools = [...appOnly, declared("open", marks[1]), declared("model-only", marks[1], ["model"])];
  const called = [];
  // The official client drops the members that it does not know.
  const client = {
    listTools: async () => ({ tools }),
    readResource: async () => ({ contents: [] }),
    callTool: async ({ name }) => (called.push(name), text("Done")),
  };
  const { url, host } = await routeOn(t, account(), { client, dialects: [openai] });
  assert.deepEqual(names(await host.modelTools()), ["open", "model-only"]);
  for (const { name } of appOnly)
    await assert.rejects(host.callFromModel({ name }), { code: "tool-refused" });
  await host.callFromModel({ name: "open" });
  for (const name of ["model-only", "app-only-1"]) await ask(url, "tools/call", { name });
  assert.deepEqual(called, ["open", "app-only-1"]);
});

test("the policy opens and closes the route as it does a widget", async (t) => {
  const policy = {
    unlistedTools: true,
    allowCall: ({ name }) => name !== "echo",
    allowRead: (uri) => uri === "file:///notes.txt",
  };
  const { url, state } = await routeOn(t, account(), { policy });
  for (const name of ["unlisted", "echo", "model-only"]) await ask(url, "tools/call", { name });
  for (const uri of ["file:///notes.txt", "file:///other", "ui://other", WIDGET]) await read(url, uri);
  assert.deepEqual([state.calls, state.reads], [["unlisted"], ["file:///notes.txt", WIDGET]]);
});

test("another site is refused unless it is listed", async (t) => {
  const listed = "https://app.example";
  const { url, state } = await routeOn(t, account(), { allowedOrigins: [listed] });
  const call = (headers) => post(url, rpc("tools/call", { name: "echo" }), headers);
  const preflight = (origin) =>
    fetch(url, {
      method: "OPTIONS",
      headers: {
        origin,
        "access-control-request-method": "POST",
        "access-control-request-headers": "authorization",
      },
    });
  for (const response of [
    await call({ origin: "https://other.example" }),
    await call({ origin: "null" }),
    await call({ "sec-fetch-site": "cross-site" }),
    await read(url, WIDGET, { "sec-fetch-site": "cross-site" }),
    await preflight("https://other.example"),
  ]) {
    assert.deepEqual([response.status, response.headers.get("access-control-allow-origin")], [403, null]);
  }
  assert.equal((await call({ "content-type": "text/plain" })).status, 415);
  assert.equal((await fetch(url, { method: "DELETE" })).status, 405);
  assert.deepEqual([state.calls, state.reads], [[], []]);

  assert.equal((await call({ origin: new URL(url).origin })).status, 200);
  assert.equal((await call({ origin: listed })).headers.get("access-control-allow-origin"), listed);
  assert.equal((await preflight(listed)).headers.get("access-control-allow-headers"), "authorization");
  const refused = await call({ origin: listed, "content-type": "text/plain" });
  assert.equal(refused.headers.get("access-control-allow-origin"), listed, "a listed site can read why");
  assert.deepEqual(state.calls, ["echo", "echo"]);
});

test("a large body is refused before its end, and a deep or broken one names its fault", async (t) => {
  const limits = { messageBytes: 2000, messageDepth: 20, callsInFlight: 1 };
  const { url, state } = await routeOn(t, account(), { limits });
  for (const length of [{ "content-length": 1e9 }, {}]) {
    const unfinished = httpRequest(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...length },
    });
    unfinished.write(" ".repeat(2001));
    assert.equal((await once(unfinished, "response"))[0].statusCode, 413);
    unfinished.destroy();
  }
  const deep = rpc("tools/call", {
    name: "echo",
    arguments: { a: JSON.parse("[".repeat(30) + "]".repeat(30)) },
  });
  for (const body of [deep, "", "{", "null", "[]", `[${rpc("tools/list")}]`, Uint8Array.of(255)]) {
    const { error, problem } = await (await post(url, body)).json();
    assert.ok(error.code < 0 && problem.message && problem.hint, String(body));
  }
  assert.ok((await (await fetch(url)).json()).error, "a read with no uri");
  assert.deepEqual(state.calls, []);
  const withBom = await post(url, `\ufeff${rpc("tools/call", { name: "echo" })}`);
  assert.deepEqual((await withBom.json()).result, text("echo for ada"), "no refusal kept its place");
});

test("calls past the limit are refused until a caller hangs up, which cancels its call", async (t) => {
  const { url, state } = await routeOn(t, account(), { limits: { callsInFlight: 1 } });
  for (const accept of ["application/json", "application/x-ndjson"]) {
    const hangUp = new AbortController();
    const body = rpc("tools/call", { name: "echo", arguments: { hang: accept } });
    post(url, body, { accept }, { signal: hangUp.signal }).catch(() => {});
    await until(() => state.gate.listenerCount(accept));
    const echo = () => post(url, rpc("tools/call", { name: "echo" }));
    assert.equal((await echo()).status, 429);
    hangUp.abort();
    await until(() => state.aborted.includes(accept));
    await until(async () => (await echo()).ok);
  }
});

test("what the client throws is named and never quoted", async (t) => {
  const failures = {
    broken: new Error("GET /?token=planted"),
    expired: Object.assign(new Error("Bearer planted"), { status: 401 }),
  };
  const client = {
    listTools: async () => ({ tools: Object.keys(failures).map((name) => tool(name)) }),
    readResource: () => Promise.reject(failures.broken),
    callTool: ({ name }) => Promise.reject(failures[name]),
  };
  const { url, diagnostics } = await routeOn(t, account(), { client });
  const answers = [
    await ask(url, "tools/call", { name: "broken" }),
    await ask(url, "tools/call", { name: "expired" }),
    await (await read(url, WIDGET)).json(),
  ];
  assert.deepEqual(
    answers.map(({ problem }) => problem.code),
    ["client-failed", "client-unauthorized", "client-failed"],
  );
  assert.doesNotMatch(JSON.stringify([answers, diagnostics]), /planted|\.js/);
});

test("one user never gets another's list, resource or result, even with the other's tag", async (t) => {
  const hosts = {};
  for (const user of ["ada", "bob"]) {
    const { host, state } = await hostOn(t, account(user));
    state.tools.push(tool(`only-${user}`));
    hosts[user] = host;
  }
  const url = await listen(t, (request) => hosts[request.headers.get("authorization")].handle(request));
  const everything = async (authorization) =>
    JSON.stringify(
      await Promise.all([
        ...["tools/list", "resources/list"].map((method) => ask(url, method, {}, { authorization })),
        ask(url, "tools/call", { name: "app-only" }, { authorization }),
        read(url, WIDGET, { authorization }).then((response) => response.json()),
      ]),
    );
  for (let round = 0; round < 2; round++) {
    const [ada, bob] = await Promise.all([everything("ada"), everything("bob")]);
    assert.deepEqual(ada.match(/\b(ada|bob)\b/g), Array(4).fill("ada"));
    assert.deepEqual(bob.match(/\b(ada|bob)\b/g), Array(4).fill("bob"));
  }

  const { headers } = await read(url, WIDGET, { authorization: "ada" });
  assert.equal(headers.get("cache-control"), "private, no-cache");
  const again = (authorization) => read(url, WIDGET, { authorization, "if-none-match": headers.get("etag") });
  assert.equal((await again("ada")).status, 304);
  assert.match(await (await again("bob")).text(), /card of bob/);
  const call = await post(url, rpc("tools/call", { name: "card" }), { authorization: "ada" });
  assert.equal(call.headers.get("cache-control"), "no-store");
});

test("closing cancels what is in flight, and what comes later is told so", async (t) => {
  const { url, state, host } = await routeOn(t);
  const fromWidget = ask(url, "tools/call", { name: "echo", arguments: { hang: "widget" } });
  const fromModel = host
    .callFromModel({ name: "echo", arguments: { hang: "model" } })
    .catch(({ code }) => code);
  const endless = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: new ReadableStream(),
    duplex: "half",
  };
  const unfinished = host.handle(new Request(url, endless));
  await until(() => state.calls.length === 2);
  await Promise.all([host.close(), host.close()]);
  assert.ok((await fromWidget).error);
  assert.deepEqual([await fromModel, (await unfinished).ok], ["aborted", false]);
  await until(() => state.aborted.length === 2);
  assert.equal((await post(url, rpc("tools/list"))).status, 503);
  await assert.rejects(host.modelTools(), { code: "host-closed" });
  host.notify({ method: "notifications/tools/list_changed" });
});

test("the audit has each call, read and refusal, and no payload", async (t) => {
  const records = [];
  const options = { server: { id: "bank", name: "Bank" }, onAudit: (record) => records.push(record) };
  const { url, host } = await routeOn(t, account(), options);
  const input = { pin: "planted-argument" };
  const { result, modelResult } = await host.callFromModel({ name: "card", arguments: input });
  assert.equal(result._meta.token, SECRETS.meta);
  for (const name of ["app-only", "model-only"])
    await ask(url, "tools/call", { name, arguments: input, _meta: input });
  await ask(url, "resources/read", { uri: "file:///notes.txt" });
  assert.deepEqual(
    records.map(({ action, tool, verdict }) => [action, tool, verdict]),
    [
      ["call", "card", "allow"],
      ["call", "app-only", "allow"],
      ["call", "model-only", "deny"],
      ["read", undefined, "deny"],
    ],
  );
  assert.ok(records.every(({ time, server, rule }) => time && rule && server.id === "bank"));
  assert.doesNotMatch(JSON.stringify([records, modelResult]), /planted/);
});

test("wrong options are named", async () => {
  for (const options of [undefined, {}, { client: {} }]) {
    await assert.rejects(createServerHost(options), { code: "invalid-option" });
  }
});

test("a desktop shell's origin is served only if it is listed, and null can never be", async (t) => {
  const { url } = await routeOn(t, account(), { allowedOrigins: ["tauri://localhost"] });
  const statuses = [];
  for (const origin of ["tauri://localhost", "widgets://localhost", "null"])
    statuses.push((await post(url, rpc("tools/list"), { origin })).status);
  assert.deepEqual(statuses, [200, 403, 403]);
  for (const origin of ["null", "file://", "file://host"])
    await assert.rejects(routeOn(t, account(), { allowedOrigins: [origin] }), { code: "invalid-option" });
});

test("a widget that is asked for by its tool comes as by its address, and a closed tool gives nothing", async (t) => {
  const { url, state } = await routeOn(t);
  state.tools.push(
    tool("hidden", { visibility: [], resourceUri: "ui://hidden" }),
    tool("file", { resourceUri: "file:///a" }),
  );
  const get = async (query) => (await fetch(`${url}?${new URLSearchParams(query)}`)).json();
  const [byTool, byUri] = [await get({ tool: "card" }), await get({ uri: WIDGET })];
  assert.deepEqual([byTool.uri, byTool.result], [WIDGET, byUri.result]);
  for (const name of ["hidden", "file", "echo", "unlisted"])
    assert.deepEqual(await get({ tool: name }), { result: {} });
});

test("a widget is found by its tool in just the spellings in which the core finds it", async (t) => {
  const { url, state, host } = await routeOn(t);
  const spellings = [
    { ui: { resourceUri: WIDGET } },
    { ui: { resource_uri: WIDGET } },
    { "ui/resourceUri": WIDGET },
    { ui: {}, "ui/resourceUri": WIDGET },
    { ui: { resourceUri: 7 }, "ui/resourceUri": WIDGET },
    { ui: { resourceUri: null, resource_uri: WIDGET } },
  ];
  state.tools = spellings.map((_meta, index) => ({ ...tool(`t${index}`), _meta }));
  const byCore = (await host.modelTools()).map(({ _meta }) => _meta?.ui.resourceUri);
  const byRoute = [];
  for (const { name } of state.tools) byRoute.push((await (await fetch(`${url}?tool=${name}`)).json()).uri);
  assert.deepEqual(byCore, [WIDGET, WIDGET, WIDGET, WIDGET, undefined, undefined]);
  assert.deepEqual(byRoute, byCore);
});

test("a listed origin can read a refusal that is made without the core, however it is spelt", async (t) => {
  const allowedOrigins = ["HTTPS://App.example:443/", "tauri://LOCALHOST/", "http://[::1]:8080"];
  const { host } = await hostOn(t, undefined, { allowedOrigins });
  const listed = ["https://app.example", "tauri://localhost", "http://[::1]:8080"];
  for (const origin of [...listed, "null", "http://app.example", "tauri://other"]) {
    const request = () => new Request("https://chat.example/?uri=ui://none", { headers: { origin } });
    const responses = [await host.handle(request()), unauthorized(request(), { allowedOrigins })];
    const expected = listed.includes(origin) ? origin : null;
    for (const { headers } of responses) assert.equal(headers.get("access-control-allow-origin"), expected);
  }
});

test("a signal that only looks like one ends its call, and not the host", async (t) => {
  const { host } = await hostOn(t);
  const signal = { [Symbol.toStringTag]: "AbortSignal" };
  await assert.rejects(host.callFromModel({ name: "echo" }, { signal }), { code: "aborted" });
  assert.ok((await host.callFromModel({ name: "echo" })).result.content);
});

test("a refusal by the route's policy says that it is the server host's", async (t) => {
  const { url } = await routeOn(t);
  for (const [method, params] of [
    ["resources/read", { uri: "file:///notes.txt" }],
    ["tools/call", { name: "model-only" }],
  ]) {
    const { problem } = await ask(url, method, params);
    assert.match(problem.hint, /^The server host refused it.*on your server/);
  }
});

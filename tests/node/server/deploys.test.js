// A remote server that dies, hangs, is deployed again, or gives up on its user.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { createMCPClient } from "@ai-sdk/mcp";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { aiTools } from "casement/ai";
import { remoteClient } from "casement/remote";
import { createServerHost } from "casement/server";
import {
  account,
  connect as inMemory,
  overHttp,
  sdkServer,
  text,
  tool,
  WIDGET,
  withSessions,
} from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { serve } from "../../support/servers.js";
import { names } from "./setup.js";

const official =
  (origin, mode = "legacy") =>
  async ({ capabilities }) => {
    const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
    await client.connect(new StreamableHTTPClientTransport(new URL(origin)));
    return client;
  };

async function hostWith(t, options) {
  const host = await createServerHost({ onDiagnostic() {}, ...options });
  t.after(host.close);
  return host;
}

const pageOf = (host) =>
  remoteClient("http://127.0.0.1/", { fetch: (url, init) => host.handle(new Request(url, init)) });

/** Gives the way to move the host's clock on. */
function clock(t) {
  const now = performance.now.bind(performance);
  let skipped = 0;
  t.mock.method(performance, "now", () => now() + skipped);
  return (ms) => (skipped += ms);
}

/** The official handler. `cut` ends what is open, and `streams` counts the requests to listen. */
async function modernServer(t, state) {
  const lasting = () => {
    const sdk = sdkServer(state);
    sdk.setRequestHandler("tools/list", () => ({
      tools: state.tools,
      ttlMs: 3_600_000,
      cacheScope: "private",
    }));
    return sdk;
  };
  const handler = createMcpHandler(lasting);
  const [listener, open] = [toNodeHandler(handler), new Set()];
  const mcp = await serve((request, response) => {
    open.add(response);
    if (request.headers["mcp-method"] === "subscriptions/listen") mcp.streams++;
    return listener(request, response);
  });
  t.after(() => (mcp.close(), handler.close()));
  return Object.assign(mcp, { handler, streams: 0, cut: () => open.forEach((one) => one.destroy()) });
}

for (const mode of ["legacy", "auto"]) {
  test(`a call whose server is killed says that it is unreachable, and so does the next, in the mode ${mode}`, async (t) => {
    const state = account();
    const mcp = await modernServer(t, state);
    const host = await hostWith(t, { connect: official(mcp.origin, mode), limits: { callMs: 5000 } });
    const progress = new EventTarget();
    const onProgress = () => progress.dispatchEvent(new Event("step"));
    const call = host.callFromModel({ name: "echo", arguments: { steps: 1, hang: "ever" } }, { onProgress });
    await once(progress, "step");
    mcp.close();
    await assert.rejects(call, { code: "client-unreachable" });
    await assert.rejects(host.callFromModel({ name: "echo" }), { code: "client-unreachable" });
    assert.equal(state.calls.length, 1);
  });
}

test("a server that hangs is sent no call, one that is only busy keeps its call, and both are used again", async (t) => {
  const [states, skip] = [[account(), account()], clock(t)];
  const [hung, busy] = await Promise.all(
    states.map(async (state) => {
      const mcp = await withSessions(state);
      t.after(mcp.close);
      const host = await hostWith(t, { connect: official(mcp.origin), limits: { callMs: 20_000 } });
      await host.tools();
      return { host, mcp, state };
    }),
  );
  skip(3000);
  const long = busy.host.callFromModel({ name: "echo", arguments: { hang: "work" } });
  await until(() => busy.state.calls.length === 1);
  for (const state of states) state.hangs = true;
  const unreachable = { code: "client-unreachable", message: /cannot be reached/ };
  await assert.rejects(hung.host.callFromModel({ name: "echo" }), unreachable);
  await assert.rejects(hung.host.callFromModel({ name: "echo" }, { timeoutMs: 5000 }), unreachable);
  busy.state.gate.emit("work");
  assert.deepEqual((await long).result.content, text("echo for ada").content);
  hung.state.hangs = false;
  hung.mcp.restart();
  await until(() => hung.host.callFromModel({ name: "echo" }));
  assert.deepEqual(hung.state.calls, ["echo"]);
});

test("after a turn has found a server down, the next does not wait for it", async (t) => {
  let attempts = 0;
  const connect = () => (attempts++ ? new Promise(() => {}) : Promise.reject(new TypeError("fetch failed")));
  const up = await hostWith(t, { connect: async () => (await inMemory(account())).client });
  const down = await hostWith(t, { connect, limits: { callMs: 3000 } });
  const codes = [];
  const options = { waitMs: 60_000, onError: ({ code }) => codes.push(code) };
  for (const _ of [1, 2]) assert.ok("up__echo" in (await aiTools({ up, down }, options)));
  assert.deepEqual(codes, ["client-unreachable", "list-late"]);
});

const WITHOUT_SESSIONS = {
  official,
  "AI SDK's": (url) => () => createMCPClient({ transport: { type: "http", url }, onUncaughtError() {} }),
};
for (const [kind, connectTo] of Object.entries(WITHOUT_SESSIONS)) {
  test(`a deploy of a server with no sessions is seen in a minute, or at a tool that is not found, on the ${kind} client`, async (t) => {
    const [state, skip] = [account(), clock(t)];
    const mcp = await overHttp(state);
    t.after(mcp.close);
    const host = await hostWith(t, { connect: connectTo(mcp.origin) });
    await pageOf(host).callTool({ name: "echo" });
    state.tools = [tool("echo", { visibility: ["model"] })];
    skip(61_000);
    await assert.rejects(pageOf(host).callTool({ name: "echo" }));
    state.tools = [tool("renamed")];
    skip(1500);
    await host.callFromModel({ name: "renamed" });
    assert.deepEqual(state.calls, ["echo", "renamed"]);
  });
}

test("the route keeps no widget of a server that gave it no lifetime", async (t) => {
  const state = account();
  const mcp = await overHttp(state);
  t.after(mcp.close);
  const page = pageOf(await hostWith(t, { connect: official(mcp.origin) }));
  for (state.html of ["<p>Old", "<p>New"])
    assert.equal((await page.readResource({ uri: WIDGET })).contents[0].text, state.html);
});

test("a stream of changes that is cut is opened again, and what was kept is dropped", async (t) => {
  const state = account();
  const mcp = await modernServer(t, state);
  const host = await hostWith(t, { connect: official(mcp.origin, "auto") });
  await host.tools();
  await until(() => mcp.streams === 1);
  await host.callFromModel({ name: "echo" });
  state.tools = [tool("missed")];
  mcp.cut();
  await until(async () => names(await host.tools()).join() === "missed");
  state.tools = [tool("heard")];
  mcp.handler.notify.toolsChanged();
  await until(async () => names(await host.tools()).join() === "heard");
  assert.equal(mcp.streams, 2);
});

test("a server with sessions that is deployed again has its lists asked for anew, before any call fails", async (t) => {
  const state = account();
  const mcp = await withSessions(state);
  t.after(mcp.close);
  const host = await hostWith(t, { url: mcp.origin });
  await host.tools();
  // The handshake, its notice, the stream and the list.
  await until(() => mcp.requests.length === 4);
  state.tools = [tool("deployed")];
  mcp.restart();
  await until(async () => names(await host.tools()).join() === "deployed");
});

/** A tool of the 2025 era that gives up its question when `patience` aborts. */
async function impatient(t, options) {
  const [patience, audits, codes] = [new AbortController(), [], []];
  const question = { message: "Sure?", requestedSchema: { type: "object", properties: {} } };
  const host = await hostWith(t, {
    elicitation: {},
    onAudit: ({ action, verdict }) => action === "question" && audits.push(verdict),
    onDiagnostic: ({ code }) => codes.push(code),
    async connect({ capabilities }) {
      const mcp = await withSessions(account());
      t.after(mcp.close);
      const client = await official(mcp.origin)({ capabilities });
      const [{ sdk }] = mcp.sessions.values();
      sdk.setRequestHandler("tools/call", (_, { mcpReq }) =>
        mcpReq.send({ method: "elicitation/create", params: question }, { signal: patience.signal }).then(
          () => text("Answered"),
          () => text("Gave up"),
        ),
      );
      const { onmessage } = client.transport;
      client.transport.onmessage = (message) => {
        onmessage(message);
        if (message.result?.content) made.hasEnded = true;
      };
      return client;
    },
    ...options,
  });
  const made = { host, patience, audits, codes };
  return made;
}

test(
  "a question that its server gives up is withdrawn, and the call has its own result",
  { timeout: 10_000 },
  async (t) => {
    let asking;
    const { host, patience, audits, codes } = await impatient(t, {
      onElicit: (_, { signal }) => ((asking = signal), new Promise(() => {})),
    });
    const call = host.callFromModel({ name: "echo" });
    await until(() => asking);
    patience.abort();
    assert.deepEqual((await call).result.content, text("Gave up").content);
    assert.deepEqual([asking.aborted, audits, codes], [true, ["deny"], ["elicit-expired"]]);
  },
);

test("a page's answer to a question that its server gave up is refused, and audited so", async (t) => {
  const made = await impatient(t);
  const { question } = await made.host.callFromModel({ name: "echo" }, { takesQuestions: true });
  made.patience.abort();
  await until(() => made.hasEnded);
  const answer = {
    requestState: question.requestState,
    inputResponses: { 0: { action: "accept", content: {} } },
  };
  await assert.rejects(made.host.callFromModel({ name: "echo" }, { answer }), { code: "elicit-expired" });
  assert.deepEqual(made.audits.slice(1), ["deny"]);
});

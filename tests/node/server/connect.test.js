// A connection that comes back, on each real client.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createMCPClient } from "@ai-sdk/mcp";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { createServerHost } from "casement/server";
import { account, connect, text, tool, withSessions } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { names } from "./setup.js";

const official = (Client, Transport) => async (url) => {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new Transport(new URL(url)));
  return client;
};
const CLIENTS = {
  official2: official(Client, StreamableHTTPClientTransport),
  official1: official(Client1, Transport1),
  aiSdk: (url) => createMCPClient({ transport: { type: "http", url }, onUncaughtError() {} }),
};

async function hostWith(t, connect) {
  const log = { made: 0, closed: 0 };
  const host = await createServerHost({
    onDiagnostic() {},
    async connect() {
      log.made++;
      const client = await connect();
      const close = client.close.bind(client);
      return Object.assign(client, { close: () => (log.closed++, close()) });
    },
  });
  t.after(host.close);
  return {
    host,
    log,
    call: (input) => host.callFromModel({ name: "echo", arguments: input }, { timeoutMs: 1500 }),
  };
}

for (const [kind, open] of Object.entries(CLIENTS)) {
  test(`after a restart the next calls work, and one that may have run is not sent again, on the ${kind} client`, async (t) => {
    const state = account();
    const mcp = await withSessions(state);
    const { host, log, call } = await hostWith(t, () => open(mcp.origin));
    t.after(mcp.close);
    assert.equal(log.made, 0, "nothing connects before it is needed");
    await call();
    for (state.unknownSession of [404, 400]) {
      mcp.sessions.clear();
      for (const { result } of await Promise.all([call(), call()]))
        assert.deepEqual(result.content, text("echo for ada").content);
    }
    assert.deepEqual([log, state.calls.length], [{ made: 3, closed: 2 }, 5]);

    const cut = call({ hang: "cut" });
    await until(() => state.calls.length === 6);
    state.tools.push(tool("new"));
    mcp.restart();
    await assert.rejects(cut);
    await call();
    assert.equal(state.calls.length, 7);
    assert.ok(names(await host.modelTools()).includes("new"));
    await host.close();
    assert.equal(log.closed, log.made);
  });

  test(`a server's own error is no lost connection, whatever it says, on the ${kind} client`, async (t) => {
    const state = account();
    const mcp = await withSessions(state);
    const { log, call } = await hostWith(t, () => open(mcp.origin));
    t.after(mcp.close);
    const errors = [
      { code: -32603, message: "Not connected" },
      { code: -32603, message: "Attempted to send a request from a closed client" },
      { code: 404, message: "No such city" },
      { code: 400, message: "Your session has no basket" },
    ];
    for (const fail of errors) await assert.rejects(call({ fail }), { code: "client-failed" });
    assert.deepEqual([state.calls.length, log.made], [errors.length, 1]);
  });
}

test("notifications need no wiring, and a connection that closes comes back unasked", async (t) => {
  const [state, sdks, heard] = [account(), [], []];
  const { host, log } = await hostWith(t, async () => {
    const { sdk, client } = await connect(state);
    sdks.push(sdk);
    return Object.assign(client, { fallbackNotificationHandler: async ({ method }) => heard.push(method) });
  });
  await host.modelTools();
  await sdks[0].close();
  await until(() => sdks.length === 2);
  await host.modelTools();
  state.tools = [tool("new")];
  await sdks[1].sendToolListChanged();
  await until(async () => names(await host.modelTools()).join() === "new");
  assert.deepEqual([heard, log.made], [["notifications/tools/list_changed"], 2]);
});

test("a server that is down is tried again with growing pauses, and used once it is up", async (t) => {
  const times = [];
  const { host } = await hostWith(t, async () => {
    if (times.push(Date.now()) < 5) throw new TypeError("fetch failed");
    return (await connect(account())).client;
  });
  // The first to ask makes one attempt, and all who joined it share one more.
  for (const attempts of [2, 4]) {
    await Promise.all([1, 2, 3].map(() => assert.rejects(host.modelTools(), { code: "client-unreachable" })));
    assert.equal(times.length, attempts);
  }
  assert.equal((await host.modelTools()).length, 3);
  assert.equal(times.length, 5);
  assert.ok(times[3] - times[2] >= 750, "the third pause is at least its back-off");
});

test("a client that arrives after the host has closed is closed, and wrong uses are named", async (t) => {
  let arrive;
  const { host, log } = await hostWith(t, () => new Promise((resolve) => (arrive = resolve)));
  const listing = assert.rejects(host.modelTools());
  await until(() => arrive);
  await Promise.all([host.close(), listing]);
  arrive((await connect(account())).client);
  await until(() => log.closed === 1);
  for (const options of [{ connect: 1 }, { connect() {}, client: {} }, { connect() {}, polcy: {} }]) {
    await assert.rejects(createServerHost(options), { code: "invalid-option" });
  }
  const empty = await createServerHost({ connect: async () => {} });
  await assert.rejects(empty.modelTools(), (error) =>
    /connect gave no/.test(error.message + error.cause?.message),
  );
  await empty.close();
});

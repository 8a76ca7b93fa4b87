// A server that is given by its address. Every address here is this machine's own.
import assert from "node:assert/strict";
import socketDns from "node:dns";
import dns from "node:dns/promises";
import { test } from "node:test";
import { createHosts, createServerHost } from "casement/server";
import { account, overHttp, withSessions } from "../../support/account-server.js";
import { askingServer } from "../../support/asking-server.js";
import { until } from "../../support/browser.js";
import { serve } from "../../support/servers.js";

const secret = crypto.randomUUID();
const refused = { code: "address-refused" };

async function started(t, starting) {
  const server = await starting;
  t.after(server.close);
  return server;
}

async function hostOf(t, servers) {
  const hosts = createHosts({ user: () => "ada", secret, servers, onDiagnostic() {} });
  t.after(hosts.close);
  return (await hosts.of("ada")).added;
}

const chosenByUser = (t, added) => hostOf(t, () => ({ added }));

for (const legacy of ["sessions", "stateless", "reject"]) {
  for (const privateNetworks of [undefined, ["127.0.0.1/32"]]) {
    test(`a tool's question is asked where the older era has "${legacy}", ${privateNetworks ? "with" : "without"} the guard`, async (t) => {
      const mcp = await started(t, askingServer(undefined, legacy));
      const onElicit = () => ({ action: "accept", content: { reason: "old" } });
      const host = await createServerHost({ url: mcp.origin, privateNetworks, onElicit });
      t.after(host.close);
      await host.callFromModel({ name: "delete", arguments: { folder: "logs" } });
      assert.deepEqual(mcp.outcomes, ["logs accept old"]);
    });
  }
}

test("the headers go with every request, and a session ends with its host", async (t) => {
  const [mcp, seen] = [await started(t, withSessions(account())), []];
  const gate = await started(
    t,
    serve((request, response) => {
      seen.push([request.method, request.headers.authorization]);
      return mcp.handle(request, response);
    }),
  );
  const host = await hostOf(t, { added: { url: gate.origin, headers: { authorization: "Bearer key" } } });
  assert.equal((await host.tools()).length, 4);
  await host.close();
  await until(() => seen.some(([method]) => method === "DELETE"));
  assert.deepEqual([...new Set(seen.map(([, header]) => header))], ["Bearer key"]);
});

test("an address that a user may have chosen does not reach this machine, however it is written", async (t) => {
  const mcp = await started(t, overHttp(account()));
  for (const name of [
    "127.0.0.1",
    "localhost",
    "127.1",
    "0x7f000001",
    "2130706433",
    "[::1]",
    "[::ffff:127.0.0.1]",
  ]) {
    const host = await chosenByUser(t, { url: `http://${name}:${mcp.port}/`, privateNetworks: undefined });
    await assert.rejects(host.tools(), refused, name);
  }
  assert.deepEqual(mcp.requests, []);
  const allowed = await chosenByUser(t, { url: mcp.origin, privateNetworks: ["127.0.0.0/8"] });
  assert.equal((await allowed.tools()).length, 4);
});

test("a name is judged by all its addresses at every request, and only those are dialled", async (t) => {
  const mcp = await started(t, overHttp(account()));
  const second = t.mock.method(socketDns, "lookup");
  let addresses = ["127.0.0.1"];
  t.mock.method(dns, "lookup", async () => addresses.map((address) => ({ address, family: 4 })));
  const added = { url: `http://notes.localhost:${mcp.port}/`, privateNetworks: ["127.0.0.1/32"] };
  const host = await chosenByUser(t, added);
  await host.callFromModel({ name: "echo" });
  const before = mcp.requests.length;
  addresses = ["127.0.0.1", "127.0.0.2"];
  await assert.rejects(host.callFromModel({ name: "echo" }), refused);
  assert.deepEqual([mcp.requests.length, second.mock.callCount()], [before, 0]);
});

test("a redirect is followed only within its origin, and is judged again", async (t) => {
  const [mcp, other] = [await started(t, withSessions(account())), await started(t, overHttp(account()))];
  let address = "127.0.0.1";
  t.mock.method(dns, "lookup", async () => [{ address, family: 4 }]);
  const gate = await started(
    t,
    serve((request, response, { pathname }) => {
      if (pathname === "/mcp") return mcp.handle(request, response);
      if (pathname === "/rebinding") address = "127.0.0.2";
      response.writeHead(307, { location: pathname === "/away" ? other.origin : "/mcp" }).end();
    }),
  );
  const toolsAt = async (path) =>
    (
      await chosenByUser(t, {
        url: `http://notes.localhost:${gate.port}${path}`,
        privateNetworks: ["127.0.0.1/32"],
      })
    ).tools();
  assert.equal((await toolsAt("/moved")).length, 4);
  await assert.rejects(toolsAt("/away"), { code: "client-failed" });
  assert.deepEqual(other.requests, []);
  await assert.rejects(toolsAt("/rebinding"), refused);
});

test("a server that is down or dies is unreachable behind the guard too", async (t) => {
  const state = account();
  const mcp = await started(t, withSessions(state));
  const host = await chosenByUser(t, {
    url: mcp.origin,
    privateNetworks: ["127.0.0.1/32"],
    limits: { callMs: 5000 },
  });
  const call = host.callFromModel({ name: "echo", arguments: { hang: "ever" } });
  await until(() => state.calls.length === 1);
  mcp.close();
  await assert.rejects(call, { code: "client-unreachable" });
  await assert.rejects(host.callFromModel({ name: "echo" }), { code: "client-unreachable" });
});

test("a wrong address fails its own server alone, and no error quotes a secret", async (t) => {
  const isPlain = (error) => error.code === "invalid-option" && !error.message.includes("hunter2");
  const url = "http://127.0.0.1/";
  for (const wrong of [
    { url: "hunter2" },
    { url: "file:///hunter2" },
    { url: "http://a:hunter2@127.0.0.1/" },
    { url, headers: { a: "hunter2\nb" } },
  ]) {
    await assert.rejects((await chosenByUser(t, wrong)).tools(), isPlain);
  }
  for (const wrong of [
    { url, connect() {} },
    { url, privateNetworks: ["x"] },
    { url, privateNetworks: true },
  ]) {
    await assert.rejects(createServerHost(wrong), isPlain);
  }
  await assert.rejects(createServerHost({ connect() {}, privateNetworks: [] }), isPlain);
});

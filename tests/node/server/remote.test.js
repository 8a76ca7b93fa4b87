// remoteClient against the real route.
import assert from "node:assert/strict";
import { test } from "node:test";
import { remoteClient } from "casement/remote";
import { account, text, tool, WIDGET } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { hostOn, listen, names, routeOn } from "./setup.js";

test("progress arrives while the call runs, and a signal cancels it", async (t) => {
  const { url, state } = await routeOn(t);
  const [client, steps, stop] = [remoteClient(url), [], new AbortController()];
  const call = (hang, signal) =>
    client.callTool(
      { name: "echo", arguments: { steps: 2, hang } },
      { signal, onprogress: (step) => steps.push(step.progress) },
    );
  const [finishing, cancelled] = [call("first"), call("second", stop.signal)];
  await until(() => steps.length === 4 && state.gate.eventNames().length === 2);
  assert.deepEqual(steps.toSorted(), [1, 1, 2, 2]);
  stop.abort();
  await assert.rejects(cancelled, { name: "AbortError" });
  await until(() => state.aborted.includes("second"));
  state.gate.emit("first");
  assert.deepEqual(await finishing, text("echo for ada"));
});

test("a large result arrives whole, and the server's own error unchanged", async (t) => {
  const client = remoteClient((await routeOn(t)).url);
  const result = text("é\n😀".repeat(100_000));
  assert.deepEqual(await client.callTool({ name: "echo", arguments: { result } }), result);
  const fail = { code: -32042, message: "Out of stock", data: { left: 0 } };
  await assert.rejects(client.callTool({ name: "echo", arguments: { fail } }), fail);
  await assert.rejects(client.callTool({ name: "model-only" }), {
    name: "CasementError",
    code: "tool-refused",
  });
});

test("each request has fresh headers, and a 401 is told from other failures", async (t) => {
  const { host } = await hostOn(t);
  const answers = {
    old: () => new Response("Sign in", { status: 401 }),
    gateway: () => Response.json({ error: "planted" }, { status: 502 }),
    page: () => new Response("<p>planted"),
    cut: () =>
      new Response('{"progress":{"progress":1}}\n', { headers: { "content-type": "application/x-ndjson" } }),
    current: host.handle,
  };
  const url = await listen(t, (request) => answers[request.headers.get("authorization")](request));
  let authorization = "old";
  const client = remoteClient(`${url}?tenant=1`, { headers: async () => ({ authorization }) });
  await assert.rejects(client.listTools(), { code: "client-unauthorized", status: 401 });
  for (authorization of ["gateway", "page", "cut"]) {
    await assert.rejects(
      client.callTool({ name: "echo" }),
      ({ code, message }) => code === "route-failed" && !/planted/.test(message),
    );
  }
  authorization = "current";
  assert.match((await client.readResource({ uri: WIDGET })).contents[0].text, /ada/);
  assert.throws(() => remoteClient(url, { header: {} }), { code: "invalid-option" });
});

test("two instances that answer in turn behave as one, through a change of the lists", async (t) => {
  const state = account();
  const instances = [await hostOn(t, state), await hostOn(t, state)];
  let turn = 0;
  const url = await listen(t, (request) => instances[turn++ % 2].host.handle(request));
  const [client, heard] = [remoteClient(url), []];
  client.subscribe(({ method }) => heard.push(method));
  const calls = async (count, name = "echo") => {
    while (count-- > 0) assert.deepEqual(await client.callTool({ name }), text(`${name} for ada`));
  };

  assert.deepEqual(await client.listTools(), await client.listTools());
  const read = (headers) => fetch(`${url}?uri=${WIDGET}`, { headers });
  assert.equal((await read({ "if-none-match": (await read()).headers.get("etag") })).status, 304);
  await calls(4);
  assert.deepEqual(heard, []);

  // One instance is told. The other is replaced, so it never is.
  state.tools = [...state.tools, tool("new")];
  await instances[0].sdk.sendToolListChanged();
  instances[1] = await hostOn(t, state);
  await calls(1, "new");
  assert.deepEqual(heard, ["notifications/tools/list_changed"]);
  await calls(4, "new");
  assert.ok(names((await client.listTools()).tools).includes("new"));

  await instances[0].sdk.sendResourceListChanged();
  await calls(6);
  assert.deepEqual(heard, ["notifications/tools/list_changed", "notifications/resources/list_changed"]);
});

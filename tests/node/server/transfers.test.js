// Callers that stall, and what stands between a page and the route.
import assert from "node:assert/strict";
import { test } from "node:test";
import { remoteClient } from "casement/remote";
import { unauthorized } from "casement/server";
import { account, text, WIDGET } from "../../support/account-server.js";
import { until } from "../../support/browser.js";
import { hostOn, post, routeOn, rpc } from "./setup.js";

const ROUTE = "http://127.0.0.1/api/widgets";
const LINES = { accept: "application/x-ndjson" };
const request = (body, headers) =>
  new Request(ROUTE, {
    method: "POST",
    body,
    duplex: "half",
    headers: { "content-type": "application/json", ...headers },
  });
const echo = (input, _meta) => rpc("tools/call", { name: "echo", arguments: input, _meta });

test("bodies that stall take nobody's place, and end at a bound on their number or their time", async (t) => {
  const { host } = await hostOn(t);
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const stalled = Array.from({ length: 8200 }, () => host.handle(request(new ReadableStream())));
  assert.equal((await stalled[0]).status, 408);
  assert.deepEqual((await (await host.handle(request(echo()))).json()).result, text("echo for ada"));
  t.mock.timers.tick(31_000);
  assert.deepEqual(new Set((await Promise.all(stalled)).map(({ status }) => status)), new Set([408]));
});

test("answers that nobody reads are dropped past a bound, while one that is being read arrives", async (t) => {
  const result = text("x".repeat(5 * 2 ** 20));
  const { host } = await hostOn(t, { ...account(), results: { echo: result } });
  const moving = (await host.handle(request(echo()))).body.getReader();
  const unread = [];
  let bytes = 0;
  for (let count = 0; count < 32; count++) {
    unread.push(await host.handle(request(echo(), count % 2 ? LINES : {})));
    bytes += (await moving.read()).value.length;
  }
  for (let chunk; !(chunk = await moving.read()).done;) bytes += chunk.value.length;
  assert.equal(bytes, JSON.stringify({ result }).length);
  const kept = await Promise.allSettled(unread.map((response) => response.json()));
  assert.deepEqual(
    [kept[0].status, kept[1].status, kept.at(-1).status],
    ["rejected", "rejected", "fulfilled"],
  );
  assert.ok(kept.filter(({ value }) => value).length <= 128 / 5);
});

test("the last of many steps arrives, and a silent call has a heartbeat that older pages can read", async (t) => {
  const { host, state } = await hostOn(t);
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const response = await host.handle(
    request(echo({ steps: 300, hang: "long" }, { progressToken: 0 }), LINES),
  );
  while (!state.gate.listenerCount("long")) await new Promise(setImmediate);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let all = "";
  while (!all.includes('"progress":300')) all += (await reader.read()).value;
  const beat = reader.read();
  await new Promise(setImmediate);
  t.mock.timers.tick(15_000);
  all += (await beat).value;
  state.gate.emit("long");
  for (let chunk; !(chunk = await reader.read()).done;) all += chunk.value;
  assert.deepEqual(JSON.parse(all.trimEnd().split("\n").at(-1)).result, text("echo for ada"));
});

test("HEAD is a read with no body, and a tag that a proxy has altered still matches", async (t) => {
  const address = `${(await routeOn(t)).url}?uri=${WIDGET}`;
  const { status, headers } = await fetch(address, { method: "HEAD" });
  const altered = `W/${headers.get("etag").slice(0, -1)}-gzip"`;
  assert.deepEqual(
    [status, (await fetch(address, { headers: { "if-none-match": altered } })).status],
    [200, 304],
  );
});

test("a listed origin can read why it is refused by a host that is full or closed, or by the sign-in", async (t) => {
  const origin = "https://app.example";
  const options = { allowedOrigins: [origin], limits: { callsInFlight: 1 } };
  const { host, url, state } = await routeOn(t, account(), options);
  /** What a browser would let the page see. */
  async function seen(handle, origin) {
    const headers = { origin, "access-control-request-method": "POST" };
    const answers = [
      await handle(new Request(ROUTE, { method: "OPTIONS", headers })),
      await handle(request(echo(), { origin })),
    ];
    const isOpen = answers.every(({ headers }) => headers.get("access-control-allow-origin") === origin);
    return isOpen && answers[0].ok && answers[1].status;
  }
  const signIn = (request) => unauthorized(request, options);
  const busy = post(url, echo({ hang: "full" }));
  await until(() => state.calls.length);
  assert.equal(await seen(host.handle, origin), 429);
  await Promise.all([host.close(), busy]);
  assert.deepEqual([await seen(host.handle, origin), await seen(signIn, origin)], [503, 401]);
  for (const handle of [host.handle, signIn])
    assert.equal(await seen(handle, "https://other.example"), false);
  const client = remoteClient(ROUTE, { fetch: (url, init) => signIn(new Request(url, init)) });
  await assert.rejects(client.listTools(), { code: "client-unauthorized", status: 401 });
});

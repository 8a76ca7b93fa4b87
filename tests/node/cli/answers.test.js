// What the playground's page is told when a server answers badly, or at length.
import assert from "node:assert/strict";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { WebSocket } from "ws";
import { until } from "../../support/browser.js";
import { cli, startPlayground } from "../../support/playground.js";
import { send, serve } from "../../support/servers.js";

const rawServer = fileURLToPath(new URL("raw-server.js", import.meta.url));
const playground = await startPlayground([cli, "dev", "--", process.execPath, rawServer]);
after(playground.stop);

/** Connects as the page does. Returns a function that calls the tool and gives the next message. */
async function connect(t, { origin, token } = playground) {
  const socket = new WebSocket(`${origin}/mcp/server`, ["casement", token]);
  t.after(() => socket.close());
  await once(socket, "open");
  let id = 0;
  return async (input) => {
    socket.send(
      JSON.stringify({
        jsonrpc: "2.0",
        id: ++id,
        method: "tools/call",
        params: { name: "t", arguments: input },
      }),
    );
    return JSON.parse((await once(socket, "message"))[0]);
  };
}

test("a bad answer is shown, and the server goes on", async (t) => {
  const call = await connect(t);
  for (const template of [`{"id":ID,"result":null}`, `{"jsonrpc":"2.0","id":ID,"result":{"n":NaN}}`]) {
    const { id, error } = await call({ template });
    assert.equal(error.message, `The server's answer is not valid in MCP: ${template.replace("ID", id)}`);
  }
  const { result } = await call({
    template: `\uFEFF{"jsonrpc":"2.0","id":ID,"result":RESULT}\r`,
    letters: 1,
  });
  assert.equal(result.content[0].text, "é");
});

test("30 MB arrive whole, and 70 MB get the limit's name", async (t) => {
  const call = await connect(t);
  const limit = /more than 64 MiB, which is the limit of casement dev/;
  assert.ok((await call({ letters: 15e6 })).result.content[0].text === "é".repeat(15e6));
  assert.match((await call({ letters: 35e6 })).error.message, limit);
  assert.match(
    (await call({ letters: 35e6, template: `{"result":RESULT,"jsonrpc":"2.0","id":ID}` })).error.message,
    limit,
  );
  assert.ok((await call({})).result);
  assert.match((await call({ letters: 35e6, template: "RESULT" })).ending.reason, limit);
});

test("20,000 lines that are not JSON get one warning", async (t) => {
  const call = await connect(t);
  assert.ok((await call({ noise: 20_000 })).result);
  await until(() => playground.output().includes("The first was: log line 0"));
  assert.equal(playground.output().match(/must log to stderr/g).length, 1);
});

test("a status that means the server or its session has gone ends the connection", async (t) => {
  const server = await serve(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, params } = await json(request);
    status = params?.arguments.status ?? status;
    const body = JSON.stringify({ jsonrpc: "2.0", id, result: {} });
    response.writeHead(status, { "content-type": "application/json", "mcp-session-id": "one" }).end(body);
  });
  let status;
  t.after(server.close);
  const remote = await startPlayground([cli, "dev", server.origin]);
  t.after(remote.stop);
  for (const [failure, reason] of [
    [404, /restarted/],
    [400, /restarted/],
    [502, /proxy answers 502/],
  ]) {
    const call = await connect(t, remote);
    await call({ status: 200 });
    assert.match((await call({ status: 500 })).error.message, /500/);
    const { ending } = await call({ status: failure });
    assert.deepEqual([reason.test(ending.reason), ending.mayReturn], [true, true]);
  }
});

test("over HTTP, a bad answer or none ends the call at once", async (t) => {
  const server = await serve(async (request, response) => {
    const { id, params } = await json(request);
    const { type = "application/json", body = "" } = params?.arguments ?? {};
    send(response, type, body.replace("ID", id));
  });
  t.after(server.close);
  const remote = await startPlayground([cli, "dev", server.origin]);
  t.after(remote.stop);
  const call = await connect(t, remote);
  for (const [type, body, cause] of [
    ["application/json", `{"id":ID,"result":null}`, /not valid in MCP/],
    ["text/event-stream", `data: {"id":ID,"result":null}\n\n`, /ended without a valid answer/],
    ["text/event-stream", "", /ended without a valid answer/],
    ["text/html", "<p>Hello", /content type: text\/html/],
  ]) {
    assert.match((await call({ type, body })).error.message, cause);
  }
  assert.deepEqual((await call({ body: `{"jsonrpc":"2.0","id":ID,"result":{}}` })).result, {});
});

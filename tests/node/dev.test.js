// `casement dev`, without a browser.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { after, before, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { WebSocket } from "ws";
import { until } from "../support/browser.js";
import { cli, isRunning, probeServer, startPlayground } from "../support/playground.js";
import { realServers } from "../support/real-servers.js";
import { serve } from "../support/servers.js";

const ARGS = ["two words", "$HOME; echo", "--port"];
let playground;
before(async () => (playground = await startPlayground([cli, "dev", "--", ...probeServer, ...ARGS])));
after(() => playground.stop());

async function statusOf(path, headers = {}) {
  const [response] = await once(http.get(playground.origin, { path, headers }), "response");
  return response.resume().statusCode;
}

/** Connects as the page does. If the playground ends the connection first, it rejects with the reason. */
async function connect({ origin, token }, t) {
  const client = new Client({ name: "test", version: "1" });
  t.after(() => client.close());
  const socket = new WebSocket(`${origin}/mcp/server`, ["casement", token]);
  const transport = {
    start: () => once(socket, "open"),
    send: async (message) => socket.send(JSON.stringify(message)),
    close: async () => socket.close(),
  };
  socket.on("close", () => transport.onclose?.());
  await new Promise((resolve, reject) => {
    socket.on("message", (data) => {
      const message = JSON.parse(data);
      if (message.ending) reject(new Error(message.ending.reason));
      else if (message.jsonrpc) transport.onmessage(message);
    });
    client.connect(transport).then(resolve, reject);
  });
  return client;
}

async function start(t, ...args) {
  const started = await startPlayground([cli, "dev", ...args]);
  t.after(started.stop);
  return started;
}

const serverStatus = async (client) =>
  JSON.parse((await client.callTool({ name: "status" })).content[0].text);

test("it wants the token as a header, and its own Host and Origin", async () => {
  const { token, origin } = playground;
  const good = { "x-casement-token": token };
  assert.match(origin, /^http:\/\/127\.0\.0\.1:/);
  assert.equal(await statusOf("/config", { ...good, origin }), 200);
  for (const path of ["/config", "/mcp/server"]) {
    assert.equal(await statusOf(path), 403);
    assert.equal(await statusOf(`${path}?token=${token}`), 403);
    assert.equal(await statusOf(path, { "x-casement-token": "é".repeat(token.length) }), 403);
    assert.equal(await statusOf(path, { "x-casement-token": "a".repeat(token.length) }), 403);
  }
  for (const path of ["/", "/config", "/mcp/server"]) {
    assert.equal(await statusOf(path, { ...good, origin: "null" }), 403);
    assert.equal(await statusOf(path, { ...good, origin: "http://127.0.0.1:1" }), 403);
    assert.equal(await statusOf(path, { ...good, host: `rebound.example:${new URL(origin).port}` }), 403);
  }
});

test("its sockets want the same three things", async () => {
  const { token, origin } = playground;
  const opens = (path, given, headers) =>
    new Promise((resolve) => {
      const socket = new WebSocket(origin + path, ["casement", ...given], { headers });
      socket.on("open", () => (socket.close(), resolve(true))).on("error", () => resolve(false));
    });
  for (const path of ["/events", "/mcp/server"]) {
    assert.equal(await opens(path, [token], { origin }), true);
    assert.equal(await opens(path, [], { origin }), false);
    assert.equal(await opens(path, ["a".repeat(token.length)], { origin }), false);
    assert.equal(await opens(path, [token], { origin: "null" }), false);
    assert.equal(await opens(path, [token], { host: `rebound.example:${new URL(origin).port}` }), false);
  }
});

test("it serves its own files and its one server, and nothing else", async () => {
  const good = { "x-casement-token": playground.token };
  assert.equal(await statusOf("/main.js"), 200);
  for (const path of ["/../cli.js", "/%2e%2e/cli.js", "//", "/mcp/node", "/mcp/constructor"]) {
    assert.equal(await statusOf(path, good), 404, path);
  }
  const config = await (await fetch(`${playground.origin}/config`, { headers: good })).text();
  assert.ok(!config.includes(ARGS[0]), "a command's arguments may hold keys");
});

test("the command gets its arguments untouched, and ends with its page", async (t) => {
  const client = await connect(playground, t);
  const { args, pid } = await serverStatus(client);
  assert.deepEqual(args, ARGS);
  assert.ok(isRunning(pid));
  await client.close();
  await until(() => !isRunning(pid));
});

test("each run has its own token, and Ctrl+C stops the server too", async (t) => {
  const second = await start(t, "--", ...probeServer);
  assert.notEqual(second.token, playground.token);
  const { pid } = await serverStatus(await connect(second, t));
  assert.equal(await second.stop(), 0);
  assert.ok(!isRunning(pid));
});

test("a URL is reached with the given headers", async (t) => {
  const [command, ...args] = [...probeServer, ...ARGS];
  const servers = realServers({}, { probe: { command, args } });
  const gate = await serve((request, response) =>
    request.headers["x-key"] === "open"
      ? servers.route(request, response, new URL(request.url, gate.origin))
      : response.writeHead(403).end(),
  );
  t.after(() => servers.close().then(gate.close));
  const url = `${gate.origin}/mcp/probe`;
  const allowed = await start(t, url, "--header", "X-Key: open");
  assert.deepEqual((await serverStatus(await connect(allowed, t))).args, ARGS);
  await assert.rejects(connect(await start(t, url), t), /refused the request.*403/);
});

test("a command that is missing or exits is named as the cause", async (t) => {
  await assert.rejects(connect(await start(t, "--", "./no-such-server"), t), /no-such-server ENOENT/);
  await assert.rejects(
    connect(await start(t, "--", process.execPath, "-e", "0"), t),
    /stopped \(exit code 0\)/,
  );
});

test("a wrong command line gets the cause, and no stack or secret", async (t) => {
  const taken = await serve(() => {});
  t.after(taken.close);
  const cases = [
    [[], /Give one URL, or a command after --/],
    [["node", "server.js"], /Give one URL, or a command after --/],
    [["server.js"], /must start with http/],
    [["--"], /command after --/],
    [[`http://user:hunter2@127.0.0.1:${taken.port}/`], /credentials with --header/],
    [[taken.origin, "--header", "hunter2"], /Name: value/],
    [[taken.origin, "--watch-path", "no-such-folder"], /no-such-folder does not exist/],
    [[taken.origin, "--port", "80a"], /--port must be/],
    [[taken.origin, "--port", String(taken.port)], /is in use/],
  ];
  for (const [args, cause] of cases) {
    const { status, stderr } = spawnSync(process.execPath, [cli, "dev", ...args], { encoding: "utf8" });
    assert.notEqual(status, 0);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /hunter2|\n\s+at /);
  }
});

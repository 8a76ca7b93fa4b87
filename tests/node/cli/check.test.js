import assert from "node:assert/strict";
import { request as httpRequest } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { root } from "../../../scripts/tools.mjs";
import { account, sdkServer } from "../../support/account-server.js";
import { runCheck, startHttpProbe } from "../../support/playground.js";
import { listener, serve } from "../../support/servers.js";

const APP = { mimeType: "text/html;profile=mcp-app", text: "<p>Hi" };
const withUi = (ui) => ({ ...APP, _meta: { ui } });
const codes = (list) => list.map(({ code }) => code);

/** `declared` maps a tool's name to its resource, and to its `_meta` where that does not just name the resource. */
function check(declared, ...options) {
  const entries = Object.entries(declared);
  const tools = entries.map(([name, [, _meta]]) => ({
    name,
    inputSchema: { type: "object" },
    _meta: _meta ?? { ui: { resourceUri: `ui://${name}` } },
  }));
  const contents = Object.fromEntries(entries.map(([name, [content]]) => [`ui://${name}`, content]));
  const command = [process.execPath, join(root, "tests/node/cli/raw-server.js")];
  return runCheck([...options, "--", ...command], { DECLARED: JSON.stringify({ tools, contents }) });
}

test("each wrong declaration is an error on its own tool", async () => {
  const cases = {
    scheme: [APP, { ui: { resourceUri: "https://example.com/w" } }, /does not start with ui:\/\//],
    missing: [undefined, undefined, /"ui:\/\/missing".*No such resource/],
    mime: [{ ...APP, mimeType: "text/html" }, undefined, /MIME type "text\/html"/],
    encoding: [
      { mimeType: APP.mimeType, blob: Buffer.from("café", "latin1").toString("base64") },
      undefined,
      /UTF-8/,
    ],
    empty: [{ ...APP, text: " " }, undefined, /is empty/],
    entry: [withUi({ csp: { connectDomains: ["*"] } }), undefined, /csp\.connectDomains/],
    misplaced: [APP, { ui: { resourceUri: "ui://misplaced", csp: {} } }, /csp and permissions on the tool/],
    visibility: [undefined, { ui: { visibility: ["App"] } }, /visibility is not a list of/],
  };
  const { status, stdout } = await check({ ...cases, good: [APP] }, "--json");
  const { ok, tools } = JSON.parse(stdout);
  assert.deepEqual([status, ok, tools.length], [1, false, 9]);
  const { errors, widget } = tools.pop();
  assert.deepEqual([errors, widget], [[], "ui://good"]);
  for (const tool of tools) {
    assert.equal(tool.errors.length, 1, tool.name);
    assert.match(tool.errors[0].message, cases[tool.name][2]);
  }
});

test("what a preset refuses, and a dialect, are listed and fail nothing", async () => {
  const declared = {
    map: [withUi({ csp: { connectDomains: ["https://api.example.com"] }, permissions: { camera: {} } })],
    older: [{ ...APP, mimeType: "text/html+skybridge" }, { "openai/outputTemplate": "ui://older" }],
  };
  const { status, stdout } = await check(declared, "--json");
  const [{ refusals }, older] = JSON.parse(stdout).tools;
  assert.equal(status, 0);
  assert.deepEqual(codes(refusals.strict), ["origin-refused", "permission-refused"]);
  assert.deepEqual(
    [codes(refusals.inspector), codes(refusals.claude)],
    [["permission-refused"], ["permission-refused"]],
  );
  assert.deepEqual([older.errors, codes(older.warnings)], [[], ["dialect-only"]]);

  const text = (await check(declared)).stdout;
  assert.match(
    text,
    /^map \(ui:\/\/map\)\n {2}refused by "Casement default" \[origin-refused\] .*api\.example\.com/,
  );
  assert.match(
    text,
    /the openai dialect[^]*2 tools, 2 with a widget that can be read: 0 errors, 1 warning\.\n$/,
  );
});

test("a server's text cannot drive the terminal or start a line", async () => {
  const { stdout } = await check({ "a\u001b[2J\n::error::b": [APP] });
  assert.ok(stdout.startsWith("a [2J ::error::b (ui://a [2J ::error::b)\n"), stdout);
});

test("an official example passes, and a URL is checked like a command", async (t) => {
  const example = join(root, "node_modules/@modelcontextprotocol/server-basic-vanillajs/dist/index.js");
  const { status, stdout } = await runCheck(["--", process.execPath, example, "--stdio"]);
  assert.deepEqual([status, /get-time \(ui:.*\n {2}no problems/.test(stdout)], [0, true]);

  const probe = await startHttpProbe();
  t.after(probe.stop);
  const remote = await runCheck([probe.url]);
  assert.deepEqual(
    [remote.status, /mistyped\n {2}error .*No such widget here/.test(remote.stdout)],
    [1, true],
  );
});

test("a server that cannot be checked fails, in JSON too", async (t) => {
  const locked = await serve((request, response) => response.writeHead(401).end());
  t.after(locked.close);
  for (const [args, cause] of [
    [["--", "./no-such-server"], /ENOENT/],
    [["--", process.execPath, "-e", "process.exit(3)"], /exit code 3/],
    [[locked.origin], /--header/],
  ]) {
    const { status, stdout } = await runCheck(["--json", ...args]);
    assert.equal(status, 1);
    assert.match(JSON.parse(stdout).errors[0].message, cause);
  }
});

test("a header follows a redirect within the origin, and goes to no other", async (t) => {
  const [probe, elsewhere] = [await startHttpProbe(), await listener()];
  const keys = [];
  const server = await serve((request, response, { pathname }) => {
    const location = { "/moved": "/mcp", "/away": `${elsewhere.origin}/mcp?secret=1` }[pathname];
    if (location) return response.writeHead(307, { location }).end();
    keys.push(request.headers["x-api-key"]);
    const { method, headers } = request;
    const pass = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(httpRequest(probe.url, { method, headers }, pass).on("error", () => response.destroy()));
  });
  t.after(() => Promise.all([server.close(), elsewhere.close(), probe.stop()]));
  const checkAt = async (path) =>
    JSON.parse((await runCheck(["--json", server.origin + path, "--header", "X-API-Key: key"])).stdout);

  assert.ok((await checkAt("/moved")).tools.length > 0);
  assert.deepEqual([...new Set(keys)], ["key"]);

  const { errors } = await checkAt("/away");
  assert.deepEqual(elsewhere.requests, []);
  assert.ok(errors[0].message.includes(`${elsewhere.origin}/mcp `), errors[0].message);
});

test("a server of 2026-07-28 alone is checked, however it refuses the older handshake", async (t) => {
  const listener = toNodeHandler(createMcpHandler(() => sdkServer(account()), { legacy: "reject" }));
  for (const [status, code, keepsId] of [
    [400, -32020, false],
    [404, -32601, true],
    [200, -32601, true],
  ]) {
    const server = await serve(async (request, response) => {
      if (request.headers["mcp-method"] && request.headers["mcp-method"] !== "initialize")
        return listener(request, response);
      const { id } = await json(request);
      response.writeHead(status, { "content-type": "application/json" });
      response.end(
        JSON.stringify({ jsonrpc: "2.0", id: keepsId ? id : null, error: { code, message: "No" } }),
      );
    });
    t.after(server.close);
    assert.match((await runCheck([server.origin])).stdout, /4 tools, 1 with a widget/);
  }
});

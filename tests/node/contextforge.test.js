// What is refused before any request. `npm run test:gateway` tests the rest against the gateway.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { inspect } from "node:util";
import { connectContextForge } from "../../dist/contextforge.js";
import { listener } from "../support/servers.js";

const server = await listener();
const options = { url: server.origin, serverId: "server", token: "secret" };
after(() => server.close());

test("options that cannot work are refused by name, with no request", async () => {
  const host = `127.0.0.1:${server.port}`;
  const urls = [
    undefined,
    "/gateway",
    `ws://${host}`,
    `http://me:secret@${host}`,
    `http://${host}/?token=secret`,
  ];
  const wrongs = [
    ...urls.map((url) => ({ url })),
    { serverId: "" },
    { callsPerMinute: 4 },
    { callsPerMinute: "24" },
  ];
  for (const wrong of wrongs) {
    const message = new RegExp(`^${Object.keys(wrong)[0]} must be`);
    await assert.rejects(connectContextForge({ ...options, ...wrong }), { code: "invalid-option", message });
  }
  assert.deepEqual(server.requests, []);
});

test("a token that is missing, malformed or thrown is not sent or shown", async () => {
  for (const token of [undefined, "", "secret\nx: y", "secret…", () => Promise.reject(new Error("secret"))]) {
    const error = await connectContextForge({ ...options, token }).catch((reason) => reason);
    assert.equal(error.code, "gateway-token");
    assert.doesNotMatch(inspect(error), /secret/);
  }
  assert.deepEqual(server.requests, []);
});

test("a server that is no gateway gives an error about the URL", async () => {
  await assert.rejects(connectContextForge({ ...options, url: `${server.origin}/root/` }), {
    code: "gateway-failed",
    hint: /url/,
  });
  assert.deepEqual(server.requests, ["/root/rpc"]);
});

test("a misspelt option is named", async () => {
  const found = [];
  const misspelt = { ...options, callsperminute: 9, onDiagnostic: (each) => found.push(each) };
  await assert.rejects(connectContextForge(misspelt), { code: "gateway-failed" });
  assert.deepEqual(
    found.map(({ code }) => code),
    ["option-unknown"],
  );
  assert.match(found[0].message, /"callsperminute"/);
});

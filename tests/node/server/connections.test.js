// The example chat's pool of connections.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";

const source = await bundle(`export * from "./examples/chat/server/connections.ts"`);
const { Connections } = await import(`data:text/javascript,${encodeURIComponent(source)}`);

test("each user has one connection, and an idle, lost or failed one is replaced", async () => {
  const connections = new Connections({ idleMs: 50 });
  const [closed, losers] = [[], []];
  const connect = async (onLost) => {
    const host = losers.push(onLost);
    return { host, close: async () => void closed.push(host) };
  };
  const hosts = (...users) => Promise.all(users.map((user) => connections.host(user, connect)));
  assert.deepEqual(await hosts("ada", "bob", "ada"), [1, 2, 1]);
  losers[0]();
  assert.deepEqual(await hosts("ada", "bob"), [3, 2]);
  losers[0]();
  assert.deepEqual(await hosts("ada"), [3], "an old connection's end leaves the new one alone");
  await until(() => closed.length === 3);
  await assert.rejects(
    connections.host("ada", () => Promise.reject(new Error("Down"))),
    /Down/,
  );
  assert.deepEqual(await hosts("ada"), [4]);
  await connections.close();
  assert.deepEqual(closed.toSorted(), [1, 2, 3, 4]);
});

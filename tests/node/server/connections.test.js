// The example chat's pool of connections.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../support/browser.js";
import { bundle } from "../../support/bundle.js";

const source = await bundle(`export * from "./examples/chat/server/connections.ts"`);
const { Connections } = await import(`data:text/javascript,${encodeURIComponent(source)}`);

test("each user has one host, and an idle or failed one is replaced", async () => {
  const connections = new Connections({ idleMs: 50 });
  const closed = [];
  let made = 0;
  const create = async (number = ++made) => ({ number, close: async () => void closed.push(number) });
  const hosts = (...users) =>
    Promise.all(users.map(async (user) => (await connections.host(user, create)).number));
  assert.deepEqual(await hosts("ada", "bob", "ada"), [1, 2, 1]);
  await until(() => closed.length === 2);
  await assert.rejects(
    connections.host("ada", () => Promise.reject(new Error("Down"))),
    /Down/,
  );
  assert.deepEqual(await hosts("ada"), [3]);
  await connections.close();
  assert.deepEqual(closed.toSorted(), [1, 2, 3]);
});

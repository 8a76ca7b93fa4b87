import assert from "node:assert/strict";
import { test } from "node:test";
import { walk } from "../../support/conversation-walk.js";

test("after any sequence the next turn works, no tool ran twice or unasked, and no secret left", async (t) => {
  const total = {};
  for (const seed of [1, 2, 3, 4]) {
    for (const [name, count] of Object.entries(await walk(t, seed, 90)))
      total[name] = (total[name] ?? 0) + count;
  }
  t.diagnostic(JSON.stringify(total));
  assert.deepEqual(Object.values(total).map(Boolean), Array(17).fill(true), "each kind of step happened");
});

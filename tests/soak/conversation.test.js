// WALK_SEEDS sets how many conversations are walked.
import { test } from "node:test";
import { walk } from "../support/conversation-walk.js";

test("long conversations survive any sequence", async (t) => {
  for (let seed = 100; seed < 100 + Number(process.env.WALK_SEEDS ?? 40); seed++) await walk(t, seed, 300);
});

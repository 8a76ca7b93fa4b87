// The rate limit's queue, on a simulated clock.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { bundle } from "../support/bundle.js";

const source = await bundle(`export { Queue } from "./src/js/page/contextforge/queue.ts"`);
const { Queue } = await import(`data:text/javascript,${encodeURIComponent(source)}`);

let now, pass;
beforeEach((t) => {
  now = 0;
  t.mock.timers.enable({ apis: ["setTimeout"] });
  t.mock.method(performance, "now", () => now);
  pass = async (ms) => {
    for (const end = now + ms; now < end;) {
      now += 100;
      t.mock.timers.tick(100);
      await new Promise(setImmediate);
    }
  };
});

/** Offers a job, and gives a record of what became of it. */
function offer(queue, lane, { cost = 1, signal } = {}) {
  const job = { lane, cost, offeredAt: now };
  const start = async () => (job.startedAt = now);
  queue
    .run({ lane, cost: () => cost, start, signal })
    .catch((error) => Object.assign(job, { error, refusedAt: now }));
  return job;
}

test("no minute holds more than the allowance, whatever the lanes and costs", async () => {
  let seed = 7;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  for (const perMinute of [8, 24, 100]) {
    const [queue, jobs] = [new Queue("test", perMinute), []];
    for (let step = 0; step < 600; step++) {
      jobs.push(offer(queue, `lane ${random(5)}`, { cost: [1, 1, 2, 4][random(4)] }));
      await pass(step % 200 === 199 ? 70_000 : 100 * random(8));
    }
    const started = jobs.filter((job) => job.startedAt !== undefined);
    const inMinute = (from) =>
      started.filter(({ startedAt }) => startedAt >= from && startedAt < from + 60_000);
    const busiest = Math.max(
      ...started.map((job) => inMinute(job.startedAt).reduce((sum, { cost }) => sum + cost, 0)),
    );
    assert.ok(busiest <= perMinute && busiest >= perMinute * 0.6, `${busiest} of ${perMinute}`);
    assert.ok(jobs.every((job) => (job.startedAt ?? job.refusedAt) - job.offeredAt <= 30_000));
  }
});

test("a full lane is refused at once, and another lane goes ahead of its backlog", async () => {
  const queue = new Queue("test", 24);
  const flood = Array.from({ length: 20 }, () => offer(queue, "flood"));
  const other = offer(queue, "other");
  await pass(7000);
  const states = flood.map((job) => job.error?.code ?? (job.startedAt === undefined ? "waiting" : "started"));
  assert.deepEqual(states, [
    ...Array(7).fill("started"),
    ...Array(7).fill("waiting"),
    ...Array(6).fill(-32000),
  ]);
  assert.ok(other.startedAt > 0);
});

test("a job that is aborted while it waits never starts and spends nothing", async () => {
  const [queue, controller] = [new Queue("test", 24), new AbortController()];
  for (let spent = 0; spent < 6; spent++) offer(queue, "a");
  const [aborted, next] = [offer(queue, "a", controller), offer(queue, "a")];
  controller.abort("stop");
  await pass(4000);
  assert.deepEqual([aborted.error, aborted.startedAt, next.startedAt > 0], ["stop", undefined, true]);
});

test("after a 429 nothing starts until its time is up", async () => {
  const queue = new Queue("test", 24);
  queue.hold(60_000);
  const early = offer(queue, "a");
  await pass(45_000);
  const late = offer(queue, "a");
  await pass(16_000);
  assert.deepEqual([early.refusedAt <= 100, late.startedAt >= 60_000], [true, true]);
});

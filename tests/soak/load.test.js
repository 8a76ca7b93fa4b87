// Every request gets its own answer, once, whatever else is going on.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { bundleFile } from "../support/bundle.js";
import { useStage } from "../support/stage.js";

const { browser, load } = await useStage({ routes: { "/page.js": await bundleFile("tests/soak/page.js") } });
beforeEach(() => load());
const MIB = 2 ** 20;
const owned = (count) => ({ outcomes: Array(count).fill("own"), strays: [] });

test("100 live widgets, with the same request ids, each get their own answers", async (t) => {
  const { reports, alone, among } = await browser.run(async () => {
    const time = async (widget) => {
      await order(widget, "calls", { acts: ["echo"], rounds: 500 });
      const start = performance.now();
      await order(widget, "calls", { acts: ["echo"], rounds: 1000 });
      return (performance.now() - start) / 1000;
    };
    await start();
    const widgets = [await show()];
    const alone = await time(widgets[0]);
    while (widgets.length < 100) widgets.push(await show());
    const calls = { acts: ["late", "echo", "late", "echo"], rounds: 10 };
    const reports = await Promise.all(widgets.map((widget) => order(widget, "calls", calls)));
    return { reports, alone, among: await time(widgets[0]) };
  });
  assert.deepEqual(reports, Array(100).fill(owned(40)));
  t.diagnostic(`A call takes ${alone.toFixed(2)} ms alone and ${among.toFixed(2)} ms among 100 widgets`);
});

test("a quiet widget is served while another floods", async (t) => {
  const { flood, quiet, longest } = await browser.run(async () => {
    await start();
    const [loud, calm, quiet] = [await show(), await show(), []];
    let [flood, longest] = [undefined, 0];
    void order(loud, "flood", { bursts: 100, burst: 1000 }).then((report) => (flood = report));
    for (;;) {
      const start = performance.now();
      const report = await order(calm, "calls", { acts: ["echo"] });
      if (flood) return { flood, quiet, longest };
      quiet.push(report);
      longest = Math.max(longest, performance.now() - start);
    }
  });
  assert.deepEqual(flood, { answers: 100_000, strays: [] });
  assert.ok(quiet.length >= 10);
  assert.deepEqual(quiet, Array(quiet.length).fill(owned(1)));
  t.diagnostic(`${quiet.length} quiet calls during 100,000; the slowest took ${Math.round(longest)} ms`);
});

test("a client that hangs, rejects, throws or answers nonsense fails those calls alone", async () => {
  const acts = ["hang", "echo", "reject", "throw", "nonsense", "late"];
  const [mixed, cancelled] = await browser.run(async (acts) => {
    await start({ limits: { callMs: 500 } });
    const widget = await show();
    return [await order(widget, "calls", { acts, rounds: 10 }), await order(widget, "cancel")];
  }, acts);
  const round = [-32001, "own", -32603, -32603, -32603, "own"];
  assert.deepEqual(mixed, { outcomes: Array(10).fill(round).flat(), strays: [] });
  assert.deepEqual(cancelled, { strays: [] });
});

test("messages at ten times the usual size and at the limit pass, and one past it is refused", async () => {
  const reports = await browser.run(
    async (sizes) => {
      await start();
      const [widget, reports] = [await show(), []];
      for (const size of sizes) reports.push(await order(widget, "calls", { acts: ["echo"], size }));
      return reports;
    },
    [10 * MIB, 32 * MIB - 200, 32 * MIB, 0],
  );
  assert.deepEqual(reports, [owned(1), owned(1), { outcomes: [-32600], strays: [] }, owned(1)]);
  assert.ok((await browser.run(() => memory.buffer.byteLength)) < 2 * MIB, "payloads stay out of wasm");
});

test("resources at ten times the usual size and at the limit run, and one past it is refused", async () => {
  const outcome = (resourceBytes) =>
    browser.run(async (resourceBytes) => {
      await start({ resourceBytes });
      return show().then(
        (widget) => order(widget, "calls", { acts: ["echo"] }),
        ({ code }) => code,
      );
    }, resourceBytes);
  assert.deepEqual(await outcome(5 * MIB), owned(1));
  assert.deepEqual(await outcome(32 * MIB), owned(1));
  assert.equal(await outcome(32 * MIB + 1), "limit-exceeded");
});

// Fails if ten times the tools, or the lazy mounts, cost over 15 times as much.
import assert from "node:assert/strict";
import { engine } from "../support/browser.js";
import { openStage } from "../support/stage.js";

const RUNS = 7;
/** Each gives the number of tools and of lazy mounts. */
const SHAPES = {
  "tools, under 50 lazy mounts": (factor) => [500 * factor, 50],
  "tools, listed for the model": (factor) => [2000 * factor, 0],
  "lazy mounts": (factor) => [10, 200 * factor],
};

async function measure(toolCount, mountCount) {
  const tools = Array.from({ length: toolCount }, (_, n) => tool(`tool-${n}`, { resourceUri: URI }));
  const client = {
    listTools: async () => ({ tools }),
    readResource: async () => ({
      contents: [{ uri: URI, mimeType: MIME, text: "<p>One", _meta: { ui: {} } }],
    }),
    callTool() {},
  };
  const host = await Casement.createHost({ hostInfo: { name: "Bench", version: "1" }, client });
  const before = performance.now();
  const launch = (_, n) => host.mount(chat, { tool: tools.at(-1 - (n % toolCount)).name, lazy: true });
  await Promise.all([host.modelTools(), ...Array.from({ length: mountCount }, launch)]);
  const time = performance.now() - before;
  await host.close();
  return time;
}

const { browser, load, close } = await openStage();
try {
  await load();
  const rows = {};
  for (const [name, shape] of Object.entries(SHAPES)) {
    const times = [[], []];
    for (let round = 0; round < RUNS; round++) {
      for (const [index, factor] of [1, 10].entries())
        times[index].push(await browser.run(measure, ...shape(factor)));
    }
    const [small, large] = times.map((each) => each.sort((a, b) => a - b)[RUNS >> 1]);
    const round = (value) => Number(value.toFixed(1));
    rows[name] = { "once, ms": round(small), "ten times, ms": round(large), ratio: round(large / small) };
  }
  console.log(`${engine}, medians of ${RUNS}`);
  console.table(rows);
  for (const [name, { ratio }] of Object.entries(rows)) assert.ok(ratio <= 15, name);
} finally {
  await close();
}

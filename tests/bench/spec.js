// Streams a list into spec mode, one element a frame. Fails if ten times the elements cost over 15
// times as much.
import assert from "node:assert/strict";
import { engine, openBrowser } from "../support/browser.js";
import { bundle } from "../support/bundle.js";
import { hostSite } from "../support/servers.js";

const RUNS = 7;
const SIZES = [100, 1000];
const add = (path, value) => ({ op: "add", path, value });
const text = (value) => ({ type: "Text", props: { text: value } });
const root = (more) => add("/elements/root", { type: "Box", props: {}, children: [], ...more });

/** Each gives the patches of the first frame, and those of the frame for one element. */
const SHAPES = {
  "children named ahead": (count) => [
    [root({ children: Array.from({ length: count }, (_, n) => `e${n}`) })],
    (n) => [add(`/elements/e${n}`, text(`Row ${n}`))],
  ],
  "children appended": () => [
    [root()],
    (n) => [add(`/elements/e${n}`, text(`Row ${n}`)), add("/elements/root/children/-", `e${n}`)],
  ],
  "items of a repeat": () => [
    [
      root({ children: ["row"], repeat: { statePath: "/rows", key: "id" } }),
      add("/elements/row", text({ $item: "name" })),
    ],
    (n) => [add(`/state/rows/${n}`, { id: n, name: `Row ${n}` })],
  ],
};

/** The time of the renderer's own work. Frames are run by hand, so that none is spent waiting. */
function measure(frames, repeats) {
  let draw;
  window.requestAnimationFrame = (callback) => ((draw = callback), 1);
  const before = performance.now();
  for (let round = 0; round < repeats; round++) {
    start().write('{"op":"add","path":"/root","value":"root"}\n');
    for (const lines of frames) draw(view.write(lines));
    if (texts().length !== frames.length - 1 || view.end().length) throw new Error("A row is missing.");
  }
  return (performance.now() - before) / repeats;
}

const site = await hostSite({ "/page.js": await bundle(`export * from "./tests/browser/spec/page.js";`) });
const browser = await openBrowser();
try {
  await browser.goto(site.origin);
  const rows = {};
  for (const [name, shape] of Object.entries(SHAPES)) {
    const times = SIZES.map(() => []);
    for (let round = 0; round < RUNS; round++) {
      for (const [index, count] of SIZES.entries()) {
        const [first, next] = shape(count);
        const patches = [first, ...Array.from({ length: count }, (_, n) => next(n))];
        const frames = patches.map((each) => each.map((patch) => `${JSON.stringify(patch)}\n`).join(""));
        times[index].push(await browser.run(measure, frames, SIZES.at(-1) / count));
      }
    }
    const [small, large] = times.map((each) => each.sort((a, b) => a - b)[RUNS >> 1]);
    const round = (value) => Number(value.toFixed(1));
    rows[name] = { "100, ms": round(small), "1,000, ms": round(large), ratio: round(large / small) };
  }
  console.log(`${engine}, medians of ${RUNS}`);
  console.table(rows);
  for (const [name, { ratio }] of Object.entries(rows)) assert.ok(ratio <= 15, name);
} finally {
  await browser.close();
  site.close();
}

// Streams a list into spec mode, one element a frame. Fails if ten times the elements cost over 15
// times as much.
import { openBrowser } from "../support/browser.js";
import { bundle } from "../support/bundle.js";
import { hostSite } from "../support/servers.js";
import { checkGrowth } from "./growth.js";

const ELEMENTS = 100;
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
  await checkGrowth(SHAPES, (shape, factor) => {
    const count = ELEMENTS * factor;
    const [first, next] = shape(count);
    const patches = [first, ...Array.from({ length: count }, (_, n) => next(n))];
    const frames = patches.map((each) => each.map((patch) => `${JSON.stringify(patch)}\n`).join(""));
    return browser.run(measure, frames, 10 / factor);
  });
} finally {
  await browser.close();
  site.close();
}

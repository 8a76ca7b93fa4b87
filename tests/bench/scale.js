// Fails if ten times the tools, or the lazy mounts, cost over 15 times as much.
import { openStage } from "../support/stage.js";
import { checkGrowth } from "./growth.js";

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
  await checkGrowth(SHAPES, (shape, factor) => browser.run(measure, ...shape(factor)));
} finally {
  await close();
}

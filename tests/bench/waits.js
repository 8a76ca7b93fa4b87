// A chat's other waits, on the slow link, with a server on the official SDK and the newest protocol.
// Arguments name engines, and ROUNDS sets the repeats. WATERFALL=1 prints the requests of each wait.
import { randomBytes } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { askingServer } from "../support/asking-server.js";
import { openBrowser } from "../support/browser.js";
import { bundleFile } from "../support/bundle.js";
import { inlineScript } from "../support/stage.js";
import { buildPages } from "./link/files.js";
import { openProduct } from "./link/product.js";
import { requestSpans, slowLink } from "./link/slow-link.js";
import { roundsOr, short } from "./ratios.js";

const ROUNDS = roundsOr(5);
const engines = process.argv.length > 2 ? process.argv.slice(2) : ["chromium"];
const SIZES = { small: { widgets: 2, filler: 0 }, large: { widgets: 200, filler: 1_000_000 } };
const WAITS = {
  change: "A change of chats",
  panel: "Going to the panel",
  scroll: "Scrolling back",
  jump: "A jump to the start",
  widgetTool: "A widget's tool",
  question: "A question",
};

const script = inlineScript(
  await bundleFile("tests/bench/link/widget-with-tool.js", { drop: ["console"], format: "iife" }),
);
const built = await buildPages(["chats"]);
const link = slowLink({ roundTripMs: 100, megabits: 10 });

/** Random names, which compress about as well as a bundle does. */
function fillerOf(bytes) {
  const line = () => `function _${randomBytes(8).toString("hex")}(value) { return value + 1 }\n`;
  return inlineScript(Array.from({ length: bytes / line().length }, line).join(""));
}

async function openSize({ widgets, filler }) {
  const mcp = await askingServer(`<!doctype html><body>${fillerOf(filler)}${script}`);
  const connect = mcp.connect("modern");
  const client = await connect({ capabilities: {} });
  const product = await openProduct(
    { client, connect, tool: "show", close: () => client.close().then(mcp.close) },
    built,
    link,
  );
  const copy = (turn) =>
    JSON.parse(JSON.stringify(product.messages), (key, value) =>
      ["id", "toolCallId"].includes(key) ? `${value}-${turn}` : value,
    );
  return { product, conversation: Array.from({ length: widgets }, (_, turn) => copy(turn)).flat() };
}

async function measure(browser, { product, conversation }) {
  const site = await product.deploy({ page: "chats", isScripted: true, more: { conversation } });
  async function time(wait, input) {
    await pause(500);
    await browser.run(() => performance.clearResourceTimings());
    const ms = await browser.run((wait, input) => waits[wait](input), wait, input);
    if (process.env.WATERFALL) console.log(wait, Math.round(ms), await browser.run(requestSpans));
    return ms;
  }
  await browser.goto(site.origin);
  await time("open", "first");
  const times = { change: await time("open", "second") };
  for (const wait of ["panel", "scroll", "jump"]) times[wait] = await time(wait);
  product.replies.push({ tool: await browser.run(() => waits.widgetToolName()) });
  times.widgetTool = await time("widgetTool");
  product.replies.push({ tool: "shop__delete", input: { folder: "drafts" } });
  times.question = await time("question");
  site.close();
  return times;
}

console.log(`Median ms of ${ROUNDS} rounds.\n\n| Engine | Wait | Small | Large |\n|---|---|---|---|`);
const sizes = await Promise.all(Object.values(SIZES).map(openSize));
for (const engine of engines) {
  const browser = await openBrowser({ name: engine });
  const rounds = sizes.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, size] of sizes.entries()) rounds[at].push(await measure(browser, size));
  await browser.close();
  for (const [wait, title] of Object.entries(WAITS)) {
    const cells = rounds.map((all) =>
      Math.round(
        short(
          all.map((times) => times[wait]),
          0.5,
        ),
      ),
    );
    console.log(`| ${[engine, title, ...cells].join(" | ")} |`);
  }
}
for (const { product } of sizes) await product.close();
link.close();

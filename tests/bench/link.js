// The wait for a widget on a slow link, in a live chat and in a saved one, beside AppBridge.
// Arguments name engines, and ROUNDS sets the repeats. SCENARIOS and PAGES pick some, with commas between.
// WATERFALL=1 prints each page's requests.
import { setTimeout as pause } from "node:timers/promises";
import { openBrowser } from "../support/browser.js";
import { serve } from "../support/servers.js";
import { buildPages } from "./link/files.js";
import { openProduct } from "./link/product.js";
import { SERVERS } from "./link/servers.js";
import { requestSpans, slowLink } from "./link/slow-link.js";
import { ratioOf, roundsOr, short } from "./ratios.js";

const BETWEEN_KEYS_MS = 500;
const ROUNDS = roundsOr(9);
const engines = process.argv.length > 2 ? process.argv.slice(2) : ["chromium", "firefox", "webkit"];

const PAGES = {
  wired: { title: "The wired chat", page: "wired" },
  cold: { title: "The wired chat, with `warm: false`", page: "wired", more: { warm: false } },
  element: { title: "The element", page: "element" },
  "ag-ui": { title: "AG-UI", page: "ag-ui" },
  call: { title: "`callFromModel`", page: "plain" },
  mount: { title: "`createHost` and `mount`", page: "plain" },
  "element-head": { title: "The element, with `headTags`", page: "element", hasHead: true },
  "wired-head": { title: "The wired chat, with `headTags`", page: "wired", hasHead: true },
  warmed: { title: "`AppBridge`, warmed by hand", page: "warmed", isPeer: true },
  appbridge: { title: "`AppBridge`", page: "appbridge", isPeer: true },
};
const FIRST = { waits: ["First widget"], pages: ["wired", "warmed"] };
const SCENARIOS = {
  one: {
    server: "one",
    waits: ["First widget", "A later one"],
    pages: ["wired", "cold", "element", "ag-ui", "call", "warmed"],
  },
  thirty: { server: "thirty", ...FIRST },
  grants: { server: "grants", ...FIRST },
  real: { server: "real", ...FIRST },
  saved: {
    server: "one",
    isSaved: true,
    waits: ["First visit", "Return visit"],
    pages: ["element", "element-head", "mount", "wired", "wired-head"],
  },
};

const picked = (names, wanted) => names.filter((name) => wanted?.split(",").includes(name) ?? true);
const built = await buildPages(new Set(Object.values(PAGES).map(({ page }) => page)));
const link = slowLink({ roundTripMs: 100, megabits: 10 });
const blank = await serve((_, response) => response.end());

/** The pause lets the processes of the last page end. */
async function open(browser, origin) {
  await browser.goto(blank.origin);
  await pause(500);
  await browser.goto(origin);
}

async function liveWait(browser, origin, isFirst) {
  if (isFirst) {
    await open(browser, origin);
    await browser.until(() => !!window.ask);
  }
  for (const key of isFirst ? "Sh" : "S") {
    await browser.type("input", key);
    await pause(BETWEEN_KEYS_MS);
  }
  return browser.run(() => window.ask());
}

async function savedWait(browser, origin) {
  await open(browser, origin);
  return browser.until(() => window.drawn);
}

/** The time of each of the scenario's waits, on one page. */
async function measure(browser, product, { waits, isSaved }, page) {
  const site = await product.deploy({ ...PAGES[page], isSaved });
  const times = [];
  while (times.length < waits.length) {
    times.push(await (isSaved ? savedWait : liveWait)(browser, site.origin, times.length === 0));
    if (process.env.WATERFALL) console.log(page, Math.round(times.at(-1)), await browser.run(requestSpans));
  }
  site.close();
  return times;
}

async function runScenario(browser, engine, name) {
  const scenario = SCENARIOS[name];
  const product = await openProduct(await SERVERS[scenario.server](), built, link);
  const pages = [...picked(scenario.pages, process.env.PAGES), "appbridge"];
  const rounds = Object.fromEntries(pages.map((page) => [page, []]));
  // A browser's first page is slow, and the server has yet to compress this scenario's files.
  await measure(browser, product, { isSaved: true, waits: ["Unrecorded"] }, "element");
  for (let round = 0; round < ROUNDS; round++) {
    for (const page of pages.map((_, index) => pages[(index + round) % pages.length]))
      rounds[page].push(await measure(browser, product, scenario, page));
  }
  await product.close();
  for (const [at, wait] of scenario.waits.entries()) {
    const timesOf = (page) => rounds[page].map((times) => times[at]);
    for (const page of pages) {
      const ratio = page === "appbridge" ? "" : ratioOf(timesOf(page), timesOf("appbridge"));
      console.log(
        `| ${[engine, name, wait, PAGES[page].title, short(timesOf(page), 0.5), ratio].join(" | ")} |`,
      );
    }
  }
}

console.log(`Median ms of ${ROUNDS} rounds, and the ratio to AppBridge with its quartiles.\n`);
console.log("| Engine | Scenario | Wait | Page | ms | Ratio |\n|---|---|---|---|---|---|");
for (const engine of engines) {
  const browser = await openBrowser({ name: engine });
  for (const name of picked(Object.keys(SCENARIOS), process.env.SCENARIOS))
    await runScenario(browser, engine, name);
  await browser.close();
}
for (const server of [link, blank]) server.close();

// Casement beside AppBridge and a bare relay. Arguments name engines; ROUNDS sets the repeats.
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { bundleSize, coreSize } from "../../scripts/size.mjs";
import { openBrowser } from "../support/browser.js";
import { bundleFile } from "../support/bundle.js";
import { send, serve } from "../support/servers.js";
import { inlineScript } from "../support/stage.js";

const HOSTS = ["casement", "appbridge", "floor"];
const MEASURES = { call: "Small call", large: "1 MB result", mount: "Mount", cold: "Cold start" };
const ROUNDS = Number(process.env.ROUNDS ?? 9);
const engines = process.argv.length > 2 ? process.argv.slice(2) : ["chromium", "firefox", "webkit"];

const files = new Map();
const add = (path, type, body) => files.set(path, [type, gzipSync(body)]);
const widget = await bundleFile("tests/bench/hosts/widget.js", { format: "iife" });
add("/widget.html", "text/html", `<!doctype html>${inlineScript(widget)}`);
add(
  "/casement.wasm",
  "application/wasm",
  await readFile(new URL("../../dist/casement.wasm", import.meta.url)),
);
add("/blank", "text/html", "");
for (const host of HOSTS) {
  add(`/${host}.js`, "text/javascript", await bundleFile(`tests/bench/hosts/${host}.js`));
  add(
    `/${host}`,
    "text/html",
    `<!doctype html><main id="chat"></main><script type="module" src="${host}.js"></script>`,
  );
}
const site = await serve((_, response, { pathname }) => {
  if (!files.has(pathname)) return response.writeHead(404).end();
  send(response, ...files.get(pathname), { "content-encoding": "gzip", "cache-control": "no-store" });
});

const quantile = (values, part) => values.toSorted((a, b) => a - b)[Math.round((values.length - 1) * part)];
const short = (value) => String(Number(value.toPrecision(value < 1 ? 2 : 3)));
const spread = (values) => [0.5, 0.25, 0.75].map((part) => short(quantile(values, part)));
const cell = (values) => (([median, low, high]) => `${median} (${low}–${high})`)(spread(values));

async function timeEngine(name) {
  const browser = await openBrowser({ name });
  const times = Object.fromEntries(HOSTS.map((host) => [host, []]));
  // The first round warms the browser and is not counted.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const host of HOSTS.map((_, index) => HOSTS[(index + round) % HOSTS.length])) {
      await browser.goto(`${site.origin}/blank`);
      await browser.run(() => new Promise((resolve) => setTimeout(resolve, 500)));
      await browser.goto(`${site.origin}/${host}`);
      const measured = await browser.run(async (keys) => {
        while (!window.bench) await new Promise((resolve) => setTimeout(resolve, 100));
        const all = {};
        for (const key of keys) all[key] = await bench[key]();
        return all;
      }, Object.keys(MEASURES));
      if (round) times[host].push(measured);
    }
  }
  await browser.close();
  for (const [key, label] of Object.entries(MEASURES)) {
    const [ours, theirs, floor] = HOSTS.map((host) => times[host].map((measured) => measured[key]));
    const ratios = ours.map((time, round) => time / theirs[round]);
    console.log(`| ${name} | ${label} | ${[ours, theirs, floor, ratios].map(cell).join(" | ")} |`);
  }
}

async function printSizes() {
  const client = 'export { Client } from "@modelcontextprotocol/client";';
  const bridge =
    'export { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";';
  const { wasm, js } = await coreSize();
  const sizes = {
    "Casement: wasm and JS": wasm + js,
    "Casement: the JS alone": js,
    AppBridge: await bundleSize(bridge),
    "AppBridge, added to a page with the 2.x client":
      (await bundleSize(client + bridge)) - (await bundleSize(client)),
    "@mcp-ui/client's AppRenderer, without React": await bundleSize(
      'export { AppRenderer } from "@mcp-ui/client"',
      ["react", "react-dom"],
    ),
  };
  console.log("\n| Minified and gzipped | kB |\n|---|---|");
  for (const [name, bytes] of Object.entries(sizes))
    console.log(`| ${name} | ${(bytes / 1000).toFixed(1)} |`);
}

console.log(`Median ms (quartiles) of ${ROUNDS} rounds. The ratio is taken within each round.\n`);
console.log(
  "| Engine | Measure | Casement | AppBridge | Floor | Casement ÷ AppBridge |\n|---|---|---|---|---|---|",
);
for (const engine of engines) await timeEngine(engine);
site.close();
await printSizes();

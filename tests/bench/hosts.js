// Casement beside AppBridge, on each render path. Arguments name engines, ROUNDS sets the repeats,
// and MEASURES picks among the keys below. AGAINST names another built checkout to be the peer.
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "../../scripts/tools.mjs";
import { openBrowser } from "../support/browser.js";
import { bundleFile } from "../support/bundle.js";
import { send, serve } from "../support/servers.js";
import { inlineScript, runSandbox, runSandboxOf } from "../support/stage.js";
import { ratioOf, roundsOr, short } from "./ratios.js";

const LABELS = {
  cold: "Cold start",
  mount: "Mount",
  drawn: "Call until drawn",
  small: "Small call",
  large: "1 MB result",
  restored: "Restored conversation",
};
const MEASURES = process.env.MEASURES?.split(",") ?? Object.keys(LABELS);
const ROUNDS = roundsOr(8);
const other = process.env.AGAINST && resolve(process.env.AGAINST);
const engines = process.argv.length > 2 ? process.argv.slice(2) : ["chromium", "firefox", "webkit"];

// The SDK logs every message, which a driver makes slow. No host pays for that here.
const bundleQuietly = (name, options, checkout = root) =>
  bundleFile(join(checkout, `tests/bench/hosts/${name}.js`), { drop: ["console"], ...options });

const files = new Map();
const add = (path, type, body) => files.set(path, [type, gzipSync(body)]);
add(
  "/widget.html",
  "text/html",
  `<!doctype html><body>${inlineScript(await bundleQuietly("widget", { format: "iife" }))}`,
);
add("/blank", "text/html", "");
async function addHost(folder, name, checkout = root) {
  const page = `<!doctype html><main id="chat"></main><script type="module" src="host.js"></script>`;
  add(`/${folder}/`, "text/html", page);
  add(`/${folder}/host.js`, "text/javascript", await bundleQuietly(name, {}, checkout));
  add(`/${folder}/casement.wasm`, "application/wasm", await readFile(join(checkout, "dist/casement.wasm")));
}
await addHost("ours", "casement");
await (other ? addHost("peer", "casement", other) : addHost("peer", "appbridge"));
const site = await serve((_, response, { pathname }) => {
  if (!files.has(pathname)) return response.writeHead(404).end();
  send(response, ...files.get(pathname), { "content-encoding": "gzip", "cache-control": "no-store" });
});

const proxyPage = await readFile(new URL("hosts/proxy.html", import.meta.url));
const proxyHeaders = {
  "content-security-policy": "default-src 'none'; script-src 'unsafe-inline'",
  "cache-control": "no-store",
};
const theirProxy = await (other
  ? runSandboxOf(other, site.origin)
  : serve((_, response) => send(response, "text/html", proxyPage, proxyHeaders)));
const ourProxy = await runSandbox(site.origin);
const behind = ({ port }) => `?sandbox=http://localhost:${port}/`;
/** Casement's page, then the peer's. */
const PATHS = {
  sandbox: [`ours/${behind(ourProxy)}`, `peer/${behind(theirProxy)}`],
  srcdoc: ["ours/", "peer/"],
};

async function timePage(browser, page, measures) {
  await browser.goto(`${site.origin}/blank`);
  await browser.run(() => new Promise((done) => setTimeout(done, 500)));
  await browser.goto(`${site.origin}/${page}`);
  return browser.run(async (keys) => {
    while (!window.bench) await new Promise((done) => setTimeout(done, 100));
    const all = {};
    for (const key of keys) all[key] = await bench[key]();
    return all;
  }, measures);
}

async function timeEngine(name) {
  const browser = await openBrowser({ name });
  const times = new Map();
  // A page pays for clearing up the one before it. So the paths do not mix, and each host follows
  // the other as often as it follows itself.
  for (const pages of Object.values(PATHS)) {
    for (const page of pages) {
      await timePage(browser, page, ["mount"]);
      times.set(page, []);
    }
    for (let round = 0; round < ROUNDS; round++) {
      for (const page of round % 2 ? pages.toReversed() : pages)
        times.get(page).push(await timePage(browser, page, MEASURES));
    }
  }
  await browser.close();
  for (const key of MEASURES) {
    const cells = Object.values(PATHS).flatMap((pages) => {
      const [ours, theirs] = pages.map((page) => times.get(page).map((measured) => measured[key]));
      return [`${short(ours, 0.5)} / ${short(theirs, 0.5)}`, ratioOf(ours, theirs)];
    });
    console.log(`| ${[name, LABELS[key], ...cells].join(" | ")} |`);
  }
}

console.log(
  `Median ms of ${ROUNDS} rounds, Casement / ${other ?? "AppBridge"}. A ratio (quartiles) is taken within each round.\n`,
);
console.log("| Engine | Measure | Sandbox path | Ratio | srcdoc path | Ratio |\n|---|---|---|---|---|---|");
for (const engine of engines) await timeEngine(engine);
for (const server of [site, theirProxy, ourProxy]) server.close();

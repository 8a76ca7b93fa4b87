// A saved widget on a slow link, through the route and the proxy, on a first visit and on a return.
// Arguments name engines, and ROUNDS sets the repeats. WATERFALL=1 prints each page's requests.
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { sandboxHandler } from "../../dist/sandbox.js";
import { createServerHost } from "../../dist/server.js";
import { openBrowser } from "../support/browser.js";
import { bundleFile } from "../support/bundle.js";
import { serve } from "../support/servers.js";
import { inlineScript } from "../support/stage.js";
import { slowLink } from "./link/slow-link.js";
import { ratioOf, short } from "./ratios.js";

const PAGES = { element: "The element", plain: "The plain API", appbridge: "AppBridge" };
const ROUNDS = Number(process.env.ROUNDS ?? 12);
const engines = process.argv.length > 2 ? process.argv.slice(2) : ["chromium", "firefox", "webkit"];
const read = (path) => readFile(new URL(path, import.meta.url));

const files = new Map([["/casement.wasm", await read("../../dist/casement.wasm")]]);
const preloads = {};
for (const page of Object.keys(PAGES)) {
  const options = {
    bundle: true,
    minify: true,
    splitting: true,
    format: "esm",
    drop: ["console"],
    write: false,
  };
  const entryPoints = [`tests/bench/link/${page}.js`];
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints,
    outdir: "out",
    metafile: true,
    logLevel: "error",
  });
  // As Vite and Next do, the page names the chunks that its script imports at once.
  const chunks = metafile.outputs[`out/${page}.js`].imports.filter(({ kind }) => kind === "import-statement");
  preloads[`/${page}`] = chunks
    .map(({ path }) => `<link rel="modulepreload" href="/${basename(path)}">`)
    .join("");
  for (const { path, contents } of outputFiles) files.set(`/${basename(path)}`, contents);
}
const script = await bundleFile("tests/bench/hosts/widget.js", { drop: ["console"], format: "iife" });
const text = `<!doctype html><body>${inlineScript(script)}`;
const resource = { contents: [{ uri: "ui://show", mimeType: "text/html;profile=mcp-app", text }] };
const server = await createServerHost({
  client: {
    listTools: async () => ({
      tools: [{ name: "show", inputSchema: {}, _meta: { ui: { resourceUri: "ui://show" } } }],
    }),
    listResources: async () => ({ resources: [{ uri: "ui://show", name: "show" }] }),
    readResource: async () => resource,
    callTool: async () => ({ content: [] }),
  },
});

/** Serves a function from requests to responses. A body is compressed once, as a CDN would have it. */
const zipped = new Map();
const listen = (handle) =>
  serve(async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? await buffer(request) : undefined;
    const answer = await handle(
      new Request(`http://${headers.host}${request.url}`, { method, headers, body }),
    );
    const bytes = Buffer.from(await answer.arrayBuffer());
    const key = bytes.toString("latin1");
    if (!zipped.has(key)) zipped.set(key, gzipSync(bytes, { level: 9 }));
    response.writeHead(answer.status, { ...Object.fromEntries(answer.headers), "content-encoding": "gzip" });
    response.end(zipped.get(key));
  });
const reply = (body, type, cache, more) =>
  new Response(body, { headers: { "content-type": type, "cache-control": cache, ...more } });

/** A build's files are kept for good, and a widget is revalidated by its tag. */
function product(request, sandboxUrl) {
  const { pathname } = new URL(request.url);
  if (pathname === "/widgets") return server.handle(request);
  if (pathname === "/resource") {
    if (request.headers.get("if-none-match") === '"1"') return new Response(null, { status: 304 });
    return reply(JSON.stringify(resource), "application/json", "private, no-cache", { etag: '"1"' });
  }
  const type = pathname.endsWith(".js") ? "text/javascript" : "application/wasm";
  if (files.has(pathname)) return reply(files.get(pathname), type, "max-age=31536000, immutable");
  const html = `<!doctype html><link rel="icon" href="data:,">${preloads[pathname]}<body data-sandbox-url="${sandboxUrl}"><main id="chat"></main><script type="module" src="${pathname}.js"></script>`;
  return reply(html, "text/html", "no-store");
}

const theirPage = await read("hosts/proxy.html");
const theirProxy = () =>
  reply(theirPage, "text/html", "no-store", {
    "content-security-policy": "default-src 'none'; script-src 'unsafe-inline'",
  });
const link = slowLink({ roundTripMs: 100, megabits: 10 });
const blank = await serve((_, response) => response.end());

/** New ports are new origins, of which the browser has kept nothing. */
async function visitTwice(browser, page) {
  const [sitePort, proxyPort] = [await link.open(() => site.port), await link.open(() => proxy.port)];
  const origin = `http://127.0.0.1:${sitePort}`;
  const site = await listen((request) => product(request, `http://localhost:${proxyPort}/`));
  const proxy = await listen(page === "appbridge" ? theirProxy : sandboxHandler({ hostOrigins: [origin] }));
  const visit = async () => {
    await browser.goto(blank.origin);
    await browser.run(() => new Promise((resolve) => setTimeout(resolve, 500)));
    await browser.goto(`${origin}/${page}`);
    const time = await browser.until(() => window.drawn);
    const spans = () =>
      performance
        .getEntriesByType("resource")
        .map(
          ({ name, startTime, responseEnd }) =>
            `${name.split("/").pop().slice(0, 18)} ${startTime | 0}-${responseEnd | 0}`,
        );
    if (process.env.WATERFALL) console.log(page, Math.round(time), (await browser.run(spans)).join(", "));
    return time;
  };
  const times = [await visit(), await visit()];
  for (const open of [site, proxy]) open.close();
  return times;
}

console.log(`Median ms of ${ROUNDS} rounds, and the ratio to AppBridge with its quartiles.\n`);
console.log("| Engine | Page | First visit | Ratio | Return visit | Ratio |\n|---|---|---|---|---|---|");
for (const name of engines) {
  const browser = await openBrowser({ name });
  const pages = Object.keys(PAGES);
  const times = Object.fromEntries(pages.map((page) => [page, []]));
  await visitTwice(browser, "plain");
  for (let round = 0; round < ROUNDS; round++) {
    for (const page of pages.map((_, index) => pages[(index + round) % pages.length]))
      times[page].push(await visitTwice(browser, page));
  }
  await browser.close();
  for (const page of pages) {
    const cells = [0, 1].flatMap((visit) => {
      const [ours, theirs] = [page, "appbridge"].map((each) => times[each].map((pair) => pair[visit]));
      return [short(ours, 0.5), page === "appbridge" ? "" : ratioOf(ours, theirs)];
    });
    console.log(`| ${[name, PAGES[page], ...cells].join(" | ")} |`);
  }
}
for (const open of [link, blank, server]) await open.close();

// A browser, a host page, a sandbox proxy and a site for widget pages, for one test file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { root } from "../../scripts/tools.mjs";
import { openBrowser } from "./browser.js";
import { bundleFile } from "./bundle.js";
import { hostSite, listener, send, serve } from "./servers.js";

/** Paths on which tests only run again. A bare `npm test` leaves them to CI. */
export const repeats = (...paths) => (process.env.FEWER_PATHS ? [] : paths);

/** `site` is the sandbox path with a wildcard. */
export const EVERY_CONTAINED_PATH = ["srcdoc", "sandbox", "site"];
export const CONTAINED_PATHS = ["srcdoc", ...repeats("sandbox", "site")];
export const PATHS = [...CONTAINED_PATHS, "page"];

/** Once a widget has started, the contained paths all talk over one port. This `test` runs once for each kind of channel. */
export const perChannel = (path) => ({ test: ["srcdoc", "page"].includes(path) ? test : () => {} });

/** A contained path with a dialect on, in which the server then declares its widget. */
export const inEachDialect = (path) => ["openai", "mcpUi"].map((name) => `${path} in the ${name} dialect`);
export const DIALECT_PATHS = repeats("srcdoc in the openai dialect", "site in the mcpUi dialect");

export const inlineScript = (code) => `<script>${code.replaceAll("</script", "<\\/script")}</script>`;
export const puppetScript = async () =>
  inlineScript(await bundleFile("tests/support/puppet.js", { format: "iife" }));

/** Runs the packaged `casement sandbox`. */
export const runSandbox = (...hostOrigins) => runSandboxOf(root, ...hostOrigins);

export async function runSandboxOf(checkout, ...hostOrigins) {
  const args = ["sandbox", "--port", "0", ...hostOrigins.flatMap((origin) => ["--host-origin", origin])];
  const child = spawn(process.execPath, [join(checkout, "dist/cli.js"), ...args], {
    stdio: ["ignore", "pipe", 2],
  });
  // A proxy that outlived a failed test would hold the runner's output open for ever.
  process.once("exit", () => child.kill());
  const [line] = await once(child.stdout, "data");
  return { port: Number(/:(\d+)\//.exec(line)[1]), close: () => child.kill() };
}

export async function openStage({ routes = {}, browser: browserOptions } = {}) {
  const published = [];
  const puppet = await puppetScript();
  const site = await hostSite({
    "/page.js": await bundleFile("tests/support/host-page.js"),
    "/puppet.html": (request, response) => send(response, "text/plain", puppet),
    "/publish": async (request, response) =>
      send(response, "text/plain", `/${published.push(await text(request))}`),
    ...routes,
  });
  const servePage = (request, response, url) =>
    send(response, "text/html", published[url.pathname.slice(1) - 1]);
  const pages = await serve(servePage, { tls: true, host: "localhost" });
  const [sandbox, outside, browser] = await Promise.all([
    runSandbox(site.origin),
    listener(),
    openBrowser(browserOptions),
  ]);
  const setups = {
    srcdoc: {},
    sandbox: { sandboxUrl: `http://localhost:${sandbox.port}/` },
    site: { sandboxUrl: `http://*.localhost:${sandbox.port}/` },
    page: { pageOrigin: pages.origin },
  };
  for (const name of EVERY_CONTAINED_PATH.flatMap(inEachDialect)) {
    const [, path, dialect] = /(\w+) in the (\w+)/.exec(name);
    setups[name] = { ...setups[path], dialect };
  }
  return {
    site,
    sandbox,
    pages,
    browser,
    setups,
    puppet,
    /** A server that widgets must not reach. */
    outside,
    /** The document of `window.widget`. */
    widget: browser.frame(() => window.widget.frame),
    /** Loads a fresh host page whose widgets take `path`. */
    async load(path = "srcdoc", query = {}) {
      outside.requests.length = 0;
      await browser.goto(
        `${site.origin}/?${new URLSearchParams({ setup: JSON.stringify(setups[path]), ...query })}`,
      );
      await browser.until(() => !!window.show);
    },
    async close() {
      await browser.close();
      for (const server of [site, pages, sandbox, outside]) server.close();
    },
  };
}

/** A stage that is open while the file's tests run. */
export async function useStage(options) {
  const stage = await openStage(options);
  after(() => stage.close());
  return stage;
}

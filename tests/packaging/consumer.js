// Fresh projects outside the checkout, and a real server for their pages to use.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before } from "node:test";
import { promisify } from "node:util";
import { root } from "../../scripts/tools.mjs";
import { openBrowser } from "../support/browser.js";
import { bundle } from "../support/bundle.js";
import { realServers } from "../support/real-servers.js";
import { sendFile, serve } from "../support/servers.js";

export const scratch = mkdtempSync(join(tmpdir(), "casement-"));
export let browser;
const servers = realServers();
let mcp;

before(async () => {
  browser = await openBrowser();
  mcp = await serve((request, response, url) => {
    for (const name of ["allow-origin", "allow-headers", "allow-methods", "expose-headers"]) {
      response.setHeader(`access-control-${name}`, "*");
    }
    return request.method === "OPTIONS" ? response.end() : servers.route(request, response, url);
  });
});
after(async () => {
  await browser?.close();
  await servers.close();
  mcp?.close();
  rmSync(scratch, { recursive: true });
});

/** A PATH with neither Rust nor the checkout's tools on it. */
export const PATH_WITHOUT_RUST = process.env.PATH.split(delimiter)
  .filter((folder) => !existsSync(join(folder, "cargo")) && !folder.startsWith(root))
  .join(delimiter);

export async function run(cwd, [command, ...args], PATH = PATH_WITHOUT_RUST) {
  const options = { cwd, env: { ...process.env, PATH }, maxBuffer: 2 ** 26 };
  const { stdout } = await promisify(execFile)(command, args, options).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
  return stdout;
}

/** The path of the checkout's tarball. */
export async function packed() {
  const listed = await run(root, [
    "npm",
    "pack",
    "--ignore-scripts",
    "--json",
    "--pack-destination",
    scratch,
  ]);
  return join(scratch, JSON.parse(listed)[0].filename);
}

/** Copies a template of `projects/` to a new folder, and installs `packages` there. */
export async function project(template, packages, PATH) {
  const folder = mkdtempSync(join(scratch, `${template}-`));
  const templates = join(root, "tests/packaging/projects");
  cpSync(join(templates, template), folder, { recursive: true });
  mkdirSync(join(folder, "moved"));
  // With no bundler of its own, that page gets the MCP client ready made.
  if (template === "script-tag") {
    writeFileSync(
      join(folder, "connect.js"),
      await bundle(`export * from "./connect.js"`, { resolveDir: templates }),
    );
  } else cpSync(join(templates, "connect.js"), join(folder, "connect.js"));
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  await run(folder, ["npm", "install", "--no-audit", "--no-fund", ...packages], PATH);
  return folder;
}

export async function serveFolder(t, folder) {
  const site = await serve((_, response, { pathname }) =>
    sendFile(response, join(folder, pathname.replace(/\/$/, "/index.html"))),
  );
  t.after(site.close);
  return site;
}

/** The official example's widget draws its result, and its button gets a newer one from the server. */
export async function assertWidgetCallsTool() {
  const widget = browser.frame(() =>
    (document.querySelector("casement-widget")?.shadowRoot ?? document).querySelector("iframe"),
  );
  const timeOtherThan = (old) =>
    widget.until((old) => {
      const time = /\d{4}-\d\d-\d\dT[\d:.]+Z/.exec(document.body.innerText)?.[0];
      return time !== old && time;
    }, old);
  const first = await timeOtherThan("");
  await widget.click("#get-time-btn");
  assert.ok((await timeOtherThan(first)) > first);
}

export const mcpUrl = () => `${mcp.origin}/mcp/basic-vanillajs`;

export async function assertPageWorks(origin, query = "") {
  await browser.goto(`${origin}/?mcp=${mcpUrl()}${query}`);
  await assertWidgetCallsTool();
}

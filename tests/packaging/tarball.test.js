import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { transformSync } from "esbuild";
import { findFreePort } from "selenium-webdriver/net/portprober.js";
import { root } from "../../scripts/tools.mjs";
import { until } from "../support/browser.js";
import { blocksOf } from "../support/doc-examples.js";
import { playgroundPage, startPlayground } from "../support/playground.js";
import {
  assertPageWorks,
  assertWidgetCallsTool,
  browser,
  mcpUrl,
  packed,
  project,
  run,
  scratch,
  serveFolder,
} from "./consumer.js";

const CLIENT = "@modelcontextprotocol/client@2";
let tarball;
before(async () => {
  tarball = await packed();
  await assert.rejects(run(scratch, ["cargo", "--version"]), /ENOENT/, "these projects must do without Rust");
});

test("publint and Are the Types Wrong pass", async () => {
  await run(root, ["node_modules/.bin/publint", "run", tarball, "--strict"]);
  await run(root, ["node_modules/.bin/attw", tarball]);
});

for (const [vite, react] of [
  [8, 19],
  [7, 18],
]) {
  test(`Vite ${vite} with React ${react}, built and in the dev server, with no configuration`, async (t) => {
    const folder = await project("vite", [
      tarball,
      CLIENT,
      `vite@${vite}`,
      `react@${react}`,
      `react-dom@${react}`,
    ]);
    await run(folder, ["npx", "vite", "build"]);
    await assertPageWorks((await serveFolder(t, join(folder, "dist"))).origin);

    const port = await findFreePort("127.0.0.1");
    const args = ["node_modules/vite/bin/vite.js", "--host", "127.0.0.1", "--port", port, "--strictPort"];
    const server = spawn(process.execPath, args, { cwd: folder, stdio: ["pipe", "ignore", "inherit"] });
    t.after(() => server.kill());
    await until(async () => (await fetch(`http://127.0.0.1:${port}`)).ok);
    await assertPageWorks(`http://127.0.0.1:${port}`);
  });
}

test("webpack 5 with the element, with no configuration", async (t) => {
  const folder = await project("webpack", [tarball, CLIENT, "webpack@5", "webpack-cli"]);
  await run(folder, ["npx", "webpack", "--mode", "production"]);
  await assertPageWorks((await serveFolder(t, folder)).origin);
});

test("the server entries in a new Node project", async () => {
  const folder = await project("node", [tarball, CLIENT, "ai@7", "@hono/node-server"]);
  assert.match(await run(folder, [process.execPath, "main.js", mcpUrl()]), /^get-time \d{4}-\d\d-\d\dT/);
});

test("a Next.js production build, with the route from the docs and no configuration", async (t) => {
  const folder = await project("next", [tarball, CLIENT, "next@16", "react@19", "react-dom@19"]);
  // As JavaScript, which spares the build a type checker.
  const { code } = blocksOf("docs/api.md").find((block) => block.code.includes("route.ts"));
  mkdirSync(join(folder, "app/api/widgets"), { recursive: true });
  writeFileSync(join(folder, "app/api/widgets/route.js"), transformSync(code, { loader: "ts" }).code);
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", MCP_URL: mcpUrl() });
  const next = "node_modules/next/dist/bin/next";
  await run(folder, [process.execPath, next, "build"]);
  // A deployment takes the build, and leaves the package behind.
  rmSync(join(folder, "node_modules/casement"), { recursive: true });

  const port = await findFreePort("127.0.0.1");
  const args = [next, "start", "--hostname", "127.0.0.1", "--port", port];
  const server = spawn(process.execPath, args, { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  t.after(() => server.kill());
  await until(async () => (await fetch(`http://127.0.0.1:${port}`)).ok);
  await assertPageWorks(`http://127.0.0.1:${port}`);
});

test("the package alone", async (t) => {
  const folder = await project("script-tag", [tarball]);
  const installed = join(folder, "node_modules/casement");

  await t.test("brings no dependencies, and the licences of what it bundles", () => {
    assert.deepEqual(
      readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith(".")),
      ["casement"],
    );
    const notices = readFileSync(join(installed, "dist/THIRD-PARTY-NOTICES"), "utf8");
    for (const name of [
      "@modelcontextprotocol/client",
      "@cfworker/json-schema",
      "react-dom",
      "wasm-bindgen",
    ]) {
      assert.match(notices, new RegExp(`^${name}[ :]`, "m"));
    }
  });

  await t.test("imports under Node", async () => {
    const { exports } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
    const entries = Object.keys(exports).filter(
      (key) => exports[key].types && !["./react", "./spec", "./ai", "./chat"].includes(key),
    );
    const script = entries.map((key) => `import "casement${key.slice(1)}";`).join("");
    await run(folder, [process.execPath, "--input-type=module", "--eval", script]);
  });

  await t.test("opens the playground on a stdio server", async (t) => {
    const server = join(root, "node_modules/@modelcontextprotocol/server-basic-vanillajs/dist/index.js");
    const args = ["node_modules/.bin/casement", "dev", "--", process.execPath, server, "--stdio"];
    const playground = await startPlayground(args, { cwd: folder });
    t.after(playground.stop);
    const page = playgroundPage(browser);
    await page.open(playground);
    await page.submit();
    await assertWidgetCallsTool();
  });

  await t.test(
    "works from a script tag, and takes the URL or bytes of a wasm file that has moved",
    async (t) => {
      const { origin } = await serveFolder(t, folder);
      await assertPageWorks(origin);
      renameSync(join(installed, "dist/casement.wasm"), join(folder, "moved/core.wasm"));
      await assertPageWorks(origin, "&wasm=url");
      await assertPageWorks(origin, "&wasm=bytes");
    },
  );
});

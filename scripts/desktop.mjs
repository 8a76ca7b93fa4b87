// Builds examples/desktop, and starts it on an example server. `--no-build` reuses the package in dist/.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildAll } from "./build-all.mjs";
import { bundlePage } from "./example-page.mjs";
import { cache, root, run, runAsync } from "./tools.mjs";

export const exampleServer = [
  process.execPath,
  join(root, "node_modules/@modelcontextprotocol/server-basic-vanillajs/dist/index.js"),
  "--stdio",
];

/** @returns {Promise<string>} The app's path. */
export async function buildDesktop() {
  await bundlePage("desktop", "build/desktop/page", ["main.ts", "style.css", "index.html"]);
  const proxy = ["sandbox", "--host-origin", "tauri://localhost", "--out", "build/desktop/proxy"];
  run(process.execPath, ["dist/cli.js", ...proxy]);
  const target = join(cache, "desktop");
  run("cargo", ["build", "--locked", "--target-dir", target], { cwd: join(root, "examples/desktop") });
  return join(target, "debug/casement-desktop-example");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  if (!process.argv.includes("--no-build")) await buildAll({ quick: true });
  await runAsync(await buildDesktop(), exampleServer);
}

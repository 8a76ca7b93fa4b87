// Builds examples/chat and starts it. `--no-build` reuses the package in dist/.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildAll } from "./build-all.mjs";
import { root } from "./tools.mjs";

if (!process.argv.includes("--no-build")) await buildAll({ quick: true });
// This needs the packages that the build installs.
const { build } = await import("esbuild");

process.chdir(root);
const shared = /** @type {const} */ ({
  bundle: true,
  format: "esm",
  absWorkingDir: root,
  logLevel: "warning",
  // esbuild keeps quiet about these in node_modules, but here the package is the checkout itself.
  logOverride: { "ignored-bare-import": "silent" },
});
await Promise.all([
  build({
    ...shared,
    entryPoints: ["examples/chat/server/main.ts"],
    outfile: "build/chat/server.js",
    platform: "node",
    packages: "external",
  }),
  build({
    ...shared,
    entryPoints: ["main.tsx", "style.css", "index.html"].map((name) => `examples/chat/page/${name}`),
    outdir: "build/chat/page",
    loader: { ".html": "copy" },
    minify: true,
  }),
]);
copyFileSync("dist/casement.wasm", "build/chat/page/casement.wasm");
await import(pathToFileURL(join(root, "build/chat/server.js")).href);

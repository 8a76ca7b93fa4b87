import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./tools.mjs";

/**
 * Bundles the page of an example against dist/, with the wasm beside it.
 * @type {(example: string, outdir: string, files: string[]) => Promise<void>}
 */
export async function bundlePage(example, outdir, files) {
  // This needs the packages that a first build installs.
  const { build } = await import("esbuild");
  await build({
    absWorkingDir: root,
    entryPoints: files.map((name) => `examples/${example}/page/${name}`),
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    loader: { ".html": "copy" },
    logLevel: "warning",
    // esbuild keeps quiet about these in node_modules, but here the package is the checkout itself.
    logOverride: { "ignored-bare-import": "silent" },
  });
  copyFileSync(join(root, "dist/casement.wasm"), join(root, outdir, "casement.wasm"));
}

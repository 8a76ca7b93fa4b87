// Fails if the core, as a bundler ships it, is past its budget. Run it after a build.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "./tools.mjs";

const BUDGET = 175_000;
const JS_BUDGET = 11_500;

/** @type {(bytes: Uint8Array) => number} */
const gzipped = (bytes) => gzipSync(bytes, { level: 9 }).length;

/**
 * The minified and gzipped size of a module and all that it imports.
 * @type {(contents: string, external?: string[]) => Promise<number>}
 */
export async function bundleSize(contents, external = []) {
  const stdin = { contents, resolveDir: root };
  const { outputFiles } = await build({
    stdin,
    external,
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    logLevel: "error",
  });
  return outputFiles.reduce((sum, file) => sum + gzipped(file.contents), 0);
}

/** @returns {Promise<{ wasm: number, js: number }>} */
export async function coreSize() {
  const wasm = gzipped(readFileSync(join(root, "dist/casement.wasm")));
  return { wasm, js: await bundleSize('export * from "./dist/index.js"') };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { wasm, js } = await coreSize();
  console.log(
    `Core, gzipped: ${wasm} bytes of wasm + ${js} of JS = ${wasm + js}, of ${BUDGET} allowed, ${JS_BUDGET} of them JS`,
  );
  if (wasm + js > BUDGET || js > JS_BUDGET) process.exitCode = 1;
}

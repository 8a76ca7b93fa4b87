import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { build } from "esbuild";
import { root } from "../../scripts/tools.mjs";

/** Bundles module source for a browser. Imports from `/dist/` stay as they are. */
export async function bundle(contents, { resolveDir = root, format = "esm", ...more } = {}) {
  const options = {
    bundle: true,
    minify: true,
    write: false,
    format,
    external: ["/dist/*"],
    logLevel: "error",
  };
  const { outputFiles } = await build({ stdin: { contents, resolveDir }, ...options, ...more });
  return outputFiles[0].text;
}

/** `path` is absolute, or from the root of the checkout. */
export const bundleFile = async (path, options) =>
  bundle(await readFile(resolve(root, path), "utf8"), {
    resolveDir: dirname(resolve(root, path)),
    ...options,
  });

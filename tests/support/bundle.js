import { build } from "esbuild";
import { root } from "../../scripts/tools.mjs";

/** Bundles module source for a browser. Imports from `/dist/` stay as they are. */
export async function bundle(contents, { resolveDir = root, format = "esm" } = {}) {
  const options = {
    bundle: true,
    minify: true,
    write: false,
    format,
    external: ["/dist/*"],
    logLevel: "error",
  };
  const { outputFiles } = await build({ stdin: { contents, resolveDir }, ...options });
  return outputFiles[0].text;
}

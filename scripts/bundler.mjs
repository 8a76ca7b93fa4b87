// The esbuild settings that every bundle shares.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./tools.mjs";

/** @typedef {import("esbuild").BuildOptions} BuildOptions */

/** Every installed file that has gone into a bundle, for the licence notices. @type {Set<string>} */
export const bundledFiles = new Set();

/**
 * wasm-bindgen copies the glue modules. Using the originals keeps one `CasementError` class.
 * @type {import("esbuild").Plugin}
 */
const glueFromSource = {
  name: "glue-from-source",
  setup(bundler) {
    bundler.onResolve({ filter: /\/snippets\/.*\/src\/js\// }, ({ path }) => ({
      path: join(root, path.slice(path.indexOf("src/js/"))),
    }));
    // Repeated keys would also make the consumer's own bundler warn.
    bundler.onLoad({ filter: /build.wasm.(server.)?casement\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/^ *("\.\/snippets\/.+"): \w+,\n(?=[^]*\1:)/gm, ""),
    }));
  },
};

/**
 * `import text from "bundle:./file.ts"` gives that file as one minified script.
 * @type {import("esbuild").Plugin}
 */
const scriptsAsText = {
  name: "scripts-as-text",
  setup(bundler) {
    bundler.onResolve({ filter: /^bundle:/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path.slice("bundle:".length)),
      namespace: "bundle",
    }));
    bundler.onLoad({ filter: /./, namespace: "bundle" }, async ({ path }) => {
      const { outputFiles } = await bundle({
        entryPoints: [path],
        format: "iife",
        write: false,
        ignoreAnnotations: true,
      });
      return { contents: outputFiles?.[0]?.text, loader: "text" };
    });
  },
};

/** @type {(options: BuildOptions) => Promise<import("esbuild").BuildResult>} */
export async function bundle(options) {
  const result = await build({
    absWorkingDir: root,
    bundle: true,
    minify: true,
    target: "es2022",
    plugins: [glueFromSource, scriptsAsText],
    logLevel: "warning",
    // wasm-bindgen names a glue module once for each function in it.
    logOverride: { "duplicate-object-key": "silent" },
    ...options,
    metafile: true,
  });
  for (const { inputs } of Object.values(result.metafile.outputs)) {
    for (const [path, { bytesInOutput }] of Object.entries(inputs)) {
      if (bytesInOutput > 0 && path.includes("node_modules/")) bundledFiles.add(join(root, path));
    }
  }
  return result;
}

/** @type {BuildOptions} */
export const forNode = {
  platform: "node",
  format: "esm",
  // Bundled CommonJS packages call require.
  banner: { js: 'import{createRequire as __from}from"node:module";const require=__from(import.meta.url);' },
};

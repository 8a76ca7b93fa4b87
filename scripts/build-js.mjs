// Bundles the TypeScript and the wasm's glue into dist/.
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { root, run } from "./tools.mjs";

const dist = join(root, "dist");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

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
      const { outputFiles } = await build({
        ...common,
        entryPoints: [path],
        format: "iife",
        write: false,
        ignoreAnnotations: true,
      });
      return { contents: outputFiles?.[0]?.text, loader: "text" };
    });
  },
};

/** @type {import("esbuild").BuildOptions} */
const common = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  target: "es2022",
  plugins: [glueFromSource, scriptsAsText],
  logLevel: "warning",
  // wasm-bindgen names a glue module once for each function in it.
  logOverride: { "duplicate-object-key": "silent" },
};

/** Each export's types name its source file. */
function entryPoints() {
  return Object.values(manifest.exports)
    .filter((entry) => entry.types)
    .map((entry) => ({
      in: entry.types.replace("dist/types", "src/js").replace(".d.ts", ".ts"),
      out: basename(entry.default, ".js"),
    }));
}

export async function buildJs() {
  rmSync(dist, { recursive: true, force: true });
  mkdirSync(dist);
  copyFileSync(join(root, "build/wasm/casement.wasm"), join(dist, "casement.wasm"));
  const peers = Object.keys(manifest.peerDependencies ?? {});
  await Promise.all([
    build({
      ...common,
      entryPoints: entryPoints(),
      outdir: dist,
      format: "esm",
      splitting: true,
      external: peers,
    }),
    build({
      ...common,
      entryPoints: ["src/js/script-tag.ts"],
      outfile: manifest.unpkg,
      globalName: "Casement",
      // A classic script has no import.meta, and currentScript is set only while it first runs.
      define: { "import.meta.url": "scriptUrl" },
      banner: { js: "{const scriptUrl=document.currentScript?.src||location.href;" },
      footer: { js: "}" },
    }),
    build({
      ...common,
      entryPoints: ["src/js/cli/main.ts"],
      outfile: manifest.bin.casement,
      platform: "node",
      format: "esm",
      // Bundled CommonJS packages call require.
      banner: {
        js: 'import{createRequire as __from}from"node:module";const require=__from(import.meta.url);',
      },
    }),
  ]);
  chmodSync(join(root, manifest.bin.casement), 0o755);
  run(process.execPath, [manifest.bin.casement, "sandbox", "--out", "dist/sandbox"]);
  run(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"]);
}

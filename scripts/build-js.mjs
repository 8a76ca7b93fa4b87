// Bundles the TypeScript and the wasm's glue into dist/.
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { bundle, bundledFiles, forNode } from "./bundler.mjs";
import { notices } from "./notices.mjs";
import { root, run, runAsync } from "./tools.mjs";

const dist = join(root, "dist");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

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
  copyFileSync(join(root, "build/wasm/server/casement.wasm"), join(dist, "server.wasm"));
  const external = Object.keys(manifest.peerDependencies);
  const define = { VERSION: JSON.stringify(manifest.version) };
  await Promise.all([
    runAsync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"]),
    bundle({
      entryPoints: entryPoints(),
      outdir: dist,
      format: "esm",
      splitting: true,
      external,
      define,
      // The server entry carries the wasm as a module of its own.
      loader: { ".wasm": "binary" },
    }),
    bundle({
      entryPoints: ["src/js/page/script-tag.ts"],
      outfile: manifest.unpkg,
      globalName: "Casement",
      // A classic script has no import.meta, and currentScript is set only while it first runs.
      define: { "import.meta.url": "scriptUrl" },
      banner: { js: "{const scriptUrl=document.currentScript?.src||location.href;" },
      footer: { js: "}" },
    }),
    bundle({ ...forNode, entryPoints: ["src/js/cli/main.ts"], outfile: manifest.bin.casement, define }),
    bundle({
      entryPoints: ["www/main.tsx", "www/style.css", "www/index.html", "www/icon.svg"],
      outdir: join(dist, "playground"),
      format: "esm",
      define,
      loader: { ".html": "copy", ".svg": "copy" },
    }),
  ]);
  chmodSync(join(root, manifest.bin.casement), 0o755);
  run(process.execPath, [manifest.bin.casement, "sandbox", "--out", "dist/sandbox"]);
  writeFileSync(join(dist, "THIRD-PARTY-NOTICES"), notices(bundledFiles));
}

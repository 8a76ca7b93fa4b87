// Puts the page's module and its glue into build/wasm/, and the server's into build/wasm/server/.
import { copyFileSync, existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { compile } from "./compile.mjs";
import { writeFrameScripts } from "./frame-scripts.mjs";
import { root, run, runAsync } from "./tools.mjs";

const WASM_OPT = join(root, "node_modules/binaryen/bin/wasm-opt");
const PASSES = [
  "--one-caller-inline-max-function-size",
  "25",
  // These two make the module smaller, but its download larger: gzip does better with the repeats.
  "--skip-pass=merge-similar-functions",
  "--skip-pass=local-cse",
  "-Oz",
  "--flatten",
  "--rereloop",
  "-Oz",
  "-Oz",
  "--zero-filled-memory",
  "--low-memory-unused",
  "--strip-debug",
  "--strip-producers",
  "--strip-target-features",
];

/** @type {(path: string) => number} */
const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

/**
 * `quick` does not optimize, which takes minutes and changes no behaviour.
 * @type {(options: { quick: boolean }) => Promise<void>}
 */
export async function buildWasm({ quick }) {
  await writeFrameScripts();
  const { page, server, bindgen } = await compile({ quick });
  await Promise.all([
    finish(page, join(root, "build/wasm"), bindgen, quick),
    finish(server, join(root, "build/wasm/server"), bindgen, quick),
  ]);
}

/** @type {(module: string, out: string, bindgen: string, quick: boolean) => Promise<void>} */
async function finish(module, out, bindgen, quick) {
  const plain = join(out, quick ? "quick" : "plain");
  const [optimized, chosen] = [join(out, "optimized.wasm"), join(out, "casement")];
  if (changedAt(`${plain}.js`) < changedAt(module)) {
    run(bindgen, [module, out]);
    renameSync(`${chosen}_bg.wasm`, `${plain}.wasm`);
    renameSync(`${chosen}.js`, `${plain}.js`);
  }
  if (!quick && changedAt(optimized) <= changedAt(`${plain}.js`)) {
    console.error("Optimizing a module. This takes about a minute.");
    await runAsync(process.execPath, [WASM_OPT, ...PASSES, `${plain}.wasm`, "-o", optimized]);
  }
  copyFileSync(quick ? `${plain}.wasm` : optimized, `${chosen}.wasm`);
  copyFileSync(`${plain}.js`, `${chosen}.js`);
}

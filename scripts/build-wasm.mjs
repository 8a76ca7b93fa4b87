// Puts the module and its glue into build/wasm/.
import { copyFileSync, existsSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { compile } from "./compile.mjs";
import { writeFrameScripts } from "./frame-scripts.mjs";
import { root, run } from "./tools.mjs";

const out = join(root, "build", "wasm");

/** @type {(path: string) => number} */
const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

/**
 * `quick` neither optimizes nor shrinks, which takes minutes and changes no behaviour.
 * @type {(options: { quick: boolean }) => Promise<void>}
 */
export async function buildWasm({ quick }) {
  await writeFrameScripts();
  const { module, bindgen } = await compile({ quick });

  const plain = join(out, quick ? "quick" : "plain");
  const [shrunk, chosen] = [join(out, "shrunk"), join(out, "casement")];
  if (changedAt(`${plain}.js`) < changedAt(module)) {
    run(bindgen, [module, out]);
    renameSync(`${chosen}_bg.wasm`, `${plain}.wasm`);
    renameSync(`${chosen}.js`, `${plain}.js`);
  }
  if (!quick && changedAt(`${shrunk}.js`) <= changedAt(`${plain}.js`)) {
    console.error("Shrinking the module. This takes about a minute.");
    const { optimize } = await import("./optimize-wasm.mjs");
    optimize(plain, shrunk);
  }
  for (const ending of [".wasm", ".js"]) copyFileSync((quick ? plain : shrunk) + ending, chosen + ending);
}

// Compiles the crate into build/wasm/.
import { copyFileSync, existsSync, renameSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { writeFrameScripts } from "./frame-scripts.mjs";
import { ensureWasmTarget, root, run, runAsync } from "./tools.mjs";

const TARGET = "wasm32-unknown-unknown";
const out = join(root, "build", "wasm");

/** @type {(path: string) => number} */
const changedAt = (path) => (existsSync(path) ? statSync(path).mtimeMs : 0);

/**
 * `quick` leaves out the shrinking, which takes about a minute and changes no behaviour.
 * @type {(options: { quick: boolean }) => Promise<void>}
 */
export async function buildWasm({ quick }) {
  ensureWasmTarget();
  await writeFrameScripts();
  const targetDir = process.env.CARGO_TARGET_DIR ?? join(root, "target");
  const compiled = join(targetDir, TARGET, "release", "casement.wasm");
  if (!existsSync(compiled)) console.error("Compiling the Rust core. The first time takes a minute or two.");
  const env = {
    ...process.env,

    // Keeps the builder's home folder out of the module.
    CARGO_ENCODED_RUSTFLAGS: `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`,
  };
  const features = ["--no-default-features", "--features", "js-api"];
  const core = ["rustc", "--lib", "--release", "--target", TARGET, ...features, "--crate-type", "cdylib"];
  await Promise.all([
    runAsync("cargo", core, { env }),
    runAsync("cargo", ["build", "--package", "casement-bindgen", "--profile", "tool"]),
  ]);

  const [plain, shrunk, chosen] = [join(out, "plain"), join(out, "shrunk"), join(out, "casement")];
  if (changedAt(`${plain}.js`) < changedAt(compiled)) {
    run(join(targetDir, "tool", "casement-bindgen"), [compiled, out]);
    renameSync(`${chosen}_bg.wasm`, `${plain}.wasm`);
    renameSync(`${chosen}.js`, `${plain}.js`);
  }
  const isShrunk = () => changedAt(`${shrunk}.js`) > changedAt(`${plain}.js`);
  if (!quick && !isShrunk()) {
    console.error("Shrinking the module. This takes about a minute.");
    const { optimize } = await import("./optimize-wasm.mjs");
    optimize(plain, shrunk);
  }
  for (const ending of [".wasm", ".js"])
    copyFileSync((isShrunk() ? shrunk : plain) + ending, chosen + ending);
}

// Runs cargo for the core and for the tool that writes its glue. This needs no npm package.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ensureWasmTarget, root, runAsync } from "./tools.mjs";

const TARGET = "wasm32-unknown-unknown";
const targetDir = process.env.CARGO_TARGET_DIR ?? join(root, "target");

/**
 * Gives the paths of both. `quick` does not optimize the core.
 * @type {(options: { quick: boolean }) => Promise<{ module: string, bindgen: string }>}
 */
export async function compile({ quick }) {
  ensureWasmTarget();
  const profile = quick ? "quick" : "release";
  const module = join(targetDir, TARGET, profile, "casement.wasm");
  if (!existsSync(module)) console.error("Compiling the Rust core. The first time takes a minute or two.");
  const env = {
    ...process.env,
    // Keeps the builder's home folder out of the module.
    CARGO_ENCODED_RUSTFLAGS: `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`,
  };
  const library = ["--lib", "--crate-type", "cdylib", "--no-default-features", "--features", "js-api"];
  const core = () =>
    runAsync("cargo", ["rustc", "--profile", profile, "--target", TARGET, ...library], { env });
  const tool = () => runAsync("cargo", ["build", "--profile", "quick", "--package", "casement-bindgen"]);
  // In one profile they share their macros, and cargo lets only one run.
  await (quick ? core().then(tool) : Promise.all([core(), tool()]));
  return { module, bindgen: join(targetDir, "quick", "casement-bindgen") };
}

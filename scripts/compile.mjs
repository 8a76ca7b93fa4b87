// Runs cargo for the core's two modules, and for the tool that writes their glue. This needs no npm package.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { ensureWasmTarget, root, runAsync } from "./tools.mjs";

const TARGET = "wasm32-unknown-unknown";
const targetDir = process.env.CARGO_TARGET_DIR ?? join(root, "target");

/**
 * Gives the path of each. `quick` does not optimize the modules.
 * @type {(options: { quick: boolean }) => Promise<{ page: string, server: string, bindgen: string }>}
 */
export async function compile({ quick }) {
  ensureWasmTarget();
  const profile = quick ? "quick" : "release";
  const page = join(targetDir, TARGET, profile, "casement_page.wasm");
  const server = join(targetDir, TARGET, profile, "casement_server.wasm");
  if (!existsSync(page)) console.error("Compiling the Rust core. The first time takes a minute or two.");
  const flags = [
    // Keeps the builder's home folder out of the module.
    `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`,
    // The crate hashes only names, so sha2 need not unroll its rounds.
    ...(quick ? [] : ['--cfg=sha2_backend_soft="compact"']),
  ];
  const env = { ...process.env, CARGO_ENCODED_RUSTFLAGS: flags.join("\x1f") };
  // One command for both would give each the other's features.
  async function modules() {
    for (const name of ["casement-page", "casement-server"])
      await runAsync("cargo", ["build", "--profile", profile, "--target", TARGET, "--package", name], {
        env,
      });
  }
  const tool = () => runAsync("cargo", ["build", "--profile", "quick", "--package", "casement-bindgen"]);
  // In one profile they share their macros, and cargo lets only one run.
  await (quick ? modules().then(tool) : Promise.all([modules(), tool()]));
  return { page, server, bindgen: join(targetDir, "quick", "casement-bindgen") };
}

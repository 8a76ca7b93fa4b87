// Compiles the crate into build/wasm/.
import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { transform } from "esbuild";
import { ensureWasmTarget, root, run, wasmBindgen } from "./tools.mjs";

const TARGET = "wasm32-unknown-unknown";
const out = join(root, "build", "wasm");

/**
 * The scripts that the crate writes into frames, minified. Returns their folder.
 * @returns {Promise<string>}
 */
async function minifyFrameScripts() {
  const [from, to] = [join(root, "src/js/frame"), join(root, "build/frame")];
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from).filter((name) => name.endsWith(".js"))) {
    const { code } = await transform(readFileSync(join(from, name), "utf8"), { minify: true });
    const path = join(to, name);
    // Rewriting an unchanged file would make cargo rebuild.
    if (!existsSync(path) || readFileSync(path, "utf8") !== code) writeFileSync(path, code);
  }
  return to;
}

export async function buildWasm() {
  ensureWasmTarget();
  const targetDir = process.env.CARGO_TARGET_DIR ?? join(root, "target");
  const env = {
    ...process.env,
    CASEMENT_FRAME_SCRIPTS: await minifyFrameScripts(),
    // Keeps the builder's home folder out of the module.
    CARGO_ENCODED_RUSTFLAGS: `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), ".cargo")}=`,
  };
  const cargo = [
    "rustc",
    "--lib",
    "--release",
    "--target",
    TARGET,
    "--no-default-features",
    "--features",
    "js-api",
  ];
  run("cargo", [...cargo, "--crate-type", "cdylib"], { env });

  const compiled = join(targetDir, TARGET, "release", "casement.wasm");
  const optimized = join(out, "casement.wasm");
  if (existsSync(optimized) && statSync(optimized).mtimeMs > statSync(compiled).mtimeMs) return;
  run(wasmBindgen("wasm-bindgen"), [
    compiled,
    "--target",
    "web",
    "--omit-default-module-path",
    "--out-dir",
    out,
  ]);
  const { optimize } = await import("./optimize-wasm.mjs");
  optimize(join(out, "casement_bg.wasm"), optimized, join(out, "casement.js"));
}

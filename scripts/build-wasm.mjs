// Compiles the crate into build/wasm/.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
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
  for (const [name, entry] of Object.entries({ "guard.js": "guard/main.js", "shell.js": "shell.js" })) {
    const options = { bundle: true, minify: true, ignoreAnnotations: true };
    const { outputFiles } = await build({ entryPoints: [join(from, entry)], write: false, ...options });
    // A line break would shift the line numbers of the widget's errors.
    const code = outputFiles[0]?.text.trim() ?? "";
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

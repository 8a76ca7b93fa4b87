// Finds or installs what the build and the tests need beside Node and rustup.
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { constants, homedir, setPriority } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));
export const cache = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "casement");
const suffix = process.platform === "win32" ? ".exe" : "";

/** @type {(command: string, args: string[], options?: import("node:child_process").ExecFileSyncOptions) => void} */
export function run(command, args, options = {}) {
  // Output goes to stderr, since `npm pack --json` reads the stdout of a build.
  execFileSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
}

/**
 * A command that `yields` leaves the processor to others that want it.
 * @type {(command: string, args: string[], options?: import("node:child_process").SpawnOptions & { yields?: boolean }) => Promise<void>}
 */
export async function runAsync(command, args, { yields, ...options } = {}) {
  const child = spawn(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (yields && child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
  const [code] = await once(child, "exit");
  if (code !== 0) throw new Error(`Command failed: ${command} ${args.join(" ")}`);
}

/** @type {(...names: string[]) => string | undefined} */
export function onPath(...names) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), join(cache, "gecko", "bin")];
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(existsSync);
}

/** @type {(packages: string[]) => void} */
export function aptInstall(packages) {
  const install = ["install", "-y", "--no-install-recommends", ...packages];
  for (const args of [["update"], install]) {
    const command = ["DEBIAN_FRONTEND=noninteractive", "apt-get", ...args];
    run(process.getuid?.() === 0 ? "env" : "sudo", command);
  }
}

/**
 * A program from crates.io, built once and kept outside the checkout.
 * @type {(crate: string, version: string, program: string, ...flags: string[]) => string}
 */
export function cargoTool(crate, version, program, ...flags) {
  const home = join(cache, `${crate}-${version}`);
  const path = join(home, "bin", program + suffix);
  if (!existsSync(path)) {
    console.error(`Building ${crate} ${version}. This takes a few minutes, once.`);
    run("cargo", ["install", crate, "--version", version, "--root", home, ...flags], { cwd: homedir() });
  }
  return path;
}

/**
 * The runner's version must be the library's.
 * @returns {string}
 */
export function wasmTestRunner() {
  const lock = readFileSync(join(root, "Cargo.lock"), "utf8");
  const version = /name = "wasm-bindgen"\r?\nversion = "(.+)"/.exec(lock)?.[1] ?? "";
  const program = "wasm-bindgen-test-runner";
  return cargoTool("wasm-bindgen-cli", version, program, "--debug", "--bin", program);
}

export function ensureWasmTarget() {
  if (!onPath("rustup")) throw new Error("Casement builds with Rust. Install it from https://rustup.rs.");
  const targets = execFileSync("rustup", ["target", "list", "--installed"], { encoding: "utf8" });
  if (!targets.includes("wasm32-unknown-unknown")) run("rustup", ["target", "add", "wasm32-unknown-unknown"]);
}

/** @typedef {"playground" | "all"} Packages The playground does without those of tools/packages. */

/** @type {(which: Packages) => boolean} */
export const hasPackages = (which) =>
  existsSync(join(root, "node_modules", which === "all" ? "binaryen" : "esbuild"));

/** @type {(which: Packages) => Promise<void>} */
export function installPackages(which) {
  const args = ["ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"];
  if (which === "playground") args.push("--workspaces=false");
  // Much of the core's compiling can use only one processor, so that goes first.
  return runAsync("npm", args, { shell: process.platform === "win32", yields: true });
}

/**
 * A folder outside the checkout, which `install` fills once for each content of the files in `pins`.
 * @type {(name: string, pins: string[], install: (folder: string) => void) => string}
 */
export function installedOnce(name, pins, install) {
  const hash = createHash("sha256").update(pins.map((path) => readFileSync(path)).join());
  const folder = join(cache, `${name}-${hash.digest("hex").slice(0, 12)}`);
  if (existsSync(join(folder, "installed"))) return folder;
  console.error(`Installing the packages of ${name}, once.`);
  mkdirSync(folder, { recursive: true });
  install(folder);
  writeFileSync(join(folder, "installed"), "");
  return folder;
}

/**
 * A Python that has the packages of these requirements files.
 * @type {(name: string, requirements: string[]) => string}
 */
export function pythonWith(name, requirements) {
  const python = process.platform === "win32" ? "Scripts/python.exe" : "bin/python";
  const venv = installedOnce(name, requirements, (folder) => {
    const system = onPath("python3", "python");
    if (!system) throw new Error("This needs Python 3.11 or later, with venv.");
    run(system, ["-m", "venv", "--clear", folder]);
    run(join(folder, python), [
      "-m",
      "pip",
      "install",
      "--quiet",
      ...requirements.flatMap((path) => ["-r", path]),
    ]);
  });
  return join(venv, python);
}

import { compile } from "./compile.mjs";
import { hasPackages, installPackages } from "./tools.mjs";

/**
 * Builds dist/. `quick` does not optimize the wasm. The argument `--js` reuses that of the last build.
 * @type {(options: { quick: boolean, packages?: import("./tools.mjs").Packages }) => Promise<void>}
 */
export async function buildAll({ quick, packages = "all" }) {
  // The frames' scripts are committed, so cargo need not wait for the bundler.
  if (!hasPackages(packages)) await Promise.all([installPackages(packages), compile({ quick })]);
  // These need the packages.
  const { buildWasm } = await import("./build-wasm.mjs");
  const { buildJs } = await import("./build-js.mjs");
  if (!process.argv.includes("--js")) await buildWasm({ quick });
  await buildJs();
}

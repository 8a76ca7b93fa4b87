import { ensurePackages } from "./tools.mjs";

/**
 * Builds dist/. `quick` does not shrink the wasm. The argument `--js` reuses that of the last build.
 * @type {(options: { quick: boolean }) => Promise<void>}
 */
export async function buildAll(options) {
  ensurePackages();
  // These need the packages.
  const { buildWasm } = await import("./build-wasm.mjs");
  const { buildJs } = await import("./build-js.mjs");
  if (!process.argv.includes("--js")) await buildWasm(options);
  await buildJs();
}

// Builds dist/. `--quick` does not shrink the wasm, and `--js` reuses the wasm of the last build.
import { ensurePackages } from "./tools.mjs";

ensurePackages();
const { buildWasm } = await import("./build-wasm.mjs");
const { buildJs } = await import("./build-js.mjs");
if (!process.argv.includes("--js")) await buildWasm({ quick: process.argv.includes("--quick") });
await buildJs();

// Builds, then runs the named suites, or all of them. ENGINE picks the browser.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureBrowser } from "./browsers.mjs";
import { root, run, wasmBindgen } from "./tools.mjs";

/** @type {(folder: string) => void} */
function nodeTests(folder) {
  const names = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => name.endsWith(".test.js")).map((name) => join(folder, name));
  run(process.execPath, ["--test", "--test-concurrency=1", "--test-reporter=spec", ...files.toSorted()]);
}

function webLayerTests() {
  const { browser, driver } = ensureBrowser("chromium");
  const args = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const capabilities = join(root, "build", "webdriver.json");
  writeFileSync(capabilities, JSON.stringify({ "goog:chromeOptions": { binary: browser, args } }));
  const env = {
    ...process.env,
    CHROMEDRIVER: driver,
    WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
    WASM_BINDGEN_TEST_TIMEOUT: "120",
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER: wasmBindgen("wasm-bindgen-test-runner"),
  };
  run("cargo", ["test", "--target", "wasm32-unknown-unknown", "--test", "web"], { env });
}

/** @type {Record<string, () => void>} */
const suites = {
  rust: () => run("cargo", ["test"]),
  web: webLayerTests,
  node: () => nodeTests("tests/node"),
  browser: () => nodeTests("tests/browser"),
};

const chosen = process.argv.slice(2);
await import("./build.mjs");
try {
  for (const name of chosen.length ? chosen : Object.keys(suites)) {
    (suites[name] ?? (() => nodeTests(name)))();
  }
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

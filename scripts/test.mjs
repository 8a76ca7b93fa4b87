// Builds, then runs the named suites, or all of them. ENGINE picks the browser.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./tools.mjs";

/** @type {(folder: string) => void} */
function nodeTests(folder) {
  const names = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => name.endsWith(".test.js")).map((name) => join(folder, name));
  run(process.execPath, ["--test", "--test-concurrency=1", "--test-reporter=spec", ...files.toSorted()]);
}

/** @type {Record<string, () => void>} */
const suites = {
  rust: () => run("cargo", ["test"]),
  web: () => run(process.execPath, ["scripts/web-tests.mjs"]),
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

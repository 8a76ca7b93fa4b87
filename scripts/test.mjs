// Builds, then runs the named suites, or all of them. ENGINE picks the browser, or several with commas.
// With no name, tests repeat on fewer render paths, unless --every-path is given.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { ensureBrowser } from "./browsers.mjs";
import { ensurePostgres } from "./postgres.mjs";
import { root, run } from "./tools.mjs";

/** @typedef {import("./browsers.mjs").Engine} Engine */
/** @typedef {{ title: string, engine: Engine, files: string[] }} Job */

const ENGINES = /** @type {Engine[]} */ ((process.env.ENGINE ?? "chromium").split(","));
const LANES = Number(process.env.LANES ?? Math.min(3, availableParallelism()));

/** @type {(path: string) => boolean} */
const isTest = (path) => path.endsWith(".test.js");

/** @type {(path: string) => string[]} */
const testsIn = (path) =>
  isTest(path)
    ? [path]
    : readdirSync(join(root, path), { recursive: true, encoding: "utf8" })
        .filter(isTest)
        .map((name) => join(path, name));

/**
 * The files of one folder may share what they build, so only folders run side by side. WebKit's
 * driver takes a virtual display, and two can race for one, so all of its files are one job.
 * @type {(engine: Engine, files: string[]) => Job[]}
 */
function jobsOf(engine, files) {
  if (engine === "webkit") return [{ title: engine, engine, files }];
  return [...new Set(files.map(dirname))].map((folder) => ({
    title: engine === "chromium" ? folder : `${folder} in ${engine}`,
    engine,
    files: files.filter((file) => dirname(file) === folder),
  }));
}

/** @type {(job: Job) => Promise<boolean>} Whether it passed. */
function runJob({ title, engine, files }) {
  console.error(`Testing ${title}`);
  const args = ["--test", "--test-concurrency=1", "--test-reporter=spec", ...files];
  const options = { cwd: root, maxBuffer: Infinity, env: { ...process.env, ENGINE: engine } };
  return new Promise((resolve) =>
    execFile(process.execPath, args, options, (error, ...output) => {
      console.error(`\n${title}\n${output.join("")}`);
      resolve(!error);
    }),
  );
}

/** @type {(roots: string[]) => Promise<void>} */
async function nodeTests(roots) {
  const files = roots.flatMap(testsIn).toSorted();
  if (files.length === 0) throw new Error(`There are no tests in ${roots.join(", ")}.`);
  // Two lanes that each installed a missing browser would fight over the package manager's lock.
  if (files.some((file) => !file.startsWith(join("tests", "node")))) ENGINES.forEach(ensureBrowser);
  if (files.some((file) => file.startsWith(join("tests", "node", "store")))) ensurePostgres();
  // The largest go first, so that no lane is left with one of them at the end.
  const waiting = ENGINES.flatMap((engine) => jobsOf(engine, files)).toSorted(
    (a, b) => b.files.length - a.files.length,
  );
  /** @type {string[]} */
  const failed = [];
  async function lane() {
    for (let job; (job = waiting.shift());) if (!(await runJob(job))) failed.push(job.title);
  }
  await Promise.all(Array.from({ length: Math.max(1, LANES || 1) }, lane));
  if (failed.length > 0) throw new Error(`Tests failed in ${failed.join(", ")}.`);
}

/** @type {Record<string, () => void>} */
const suites = {
  rust: () => run("cargo", ["test"]),
  web: () => run(process.execPath, ["scripts/web-tests.mjs"]),
};

const { values, positionals: chosen } = parseArgs({
  options: { "every-path": { type: "boolean" } },
  allowPositionals: true,
});
if (chosen.length === 0 && !values["every-path"]) process.env.FEWER_PATHS = "1";
await import("./build.mjs");
try {
  const names = chosen.length ? chosen : [...Object.keys(suites), "node", "browser"];
  for (const name of names) suites[name]?.();
  const folders = names
    .filter((name) => !suites[name])
    .map((name) => (["node", "browser"].includes(name) ? `tests/${name}` : name));
  if (folders.length > 0) await nodeTests(folders);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

// Builds, then runs the named suites, or all of them. ENGINE picks the browser.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { root, run } from "./tools.mjs";

/** A browser test mostly waits for its driver. WebKit's takes a virtual display, and two can race for one. */
const LANES = Number(
  process.env.LANES ?? (process.env.ENGINE === "webkit" ? 1 : Math.min(3, availableParallelism())),
);

/**
 * The files of one folder may share what they build, so only folders run side by side.
 * @type {(roots: string[]) => Promise<void>}
 */
async function nodeTests(roots) {
  const files = roots
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).map((name) =>
        join(folder, name),
      ),
    )
    .filter((file) => file.endsWith(".test.js"))
    .toSorted();
  const waiting = [...new Set(files.map(dirname))];
  /** @type {string[]} */
  const failed = [];
  async function lane() {
    for (let folder; (folder = waiting.shift());) {
      const own = files.filter((file) => dirname(file) === folder);
      const args = ["--test", "--test-concurrency=1", "--test-reporter=spec", ...own];
      console.error(`Testing ${folder}`);
      const { error, output } = await new Promise((resolve) =>
        execFile(process.execPath, args, { cwd: root, maxBuffer: Infinity }, (error, ...output) =>
          resolve({ error, output }),
        ),
      );
      console.error(`\n${folder}\n${output.join("")}`);
      if (error) failed.push(folder);
    }
  }
  await Promise.all(Array.from({ length: Math.max(1, LANES || 1) }, lane));
  if (failed.length > 0) throw new Error(`Tests failed in ${failed.join(", ")}.`);
}

/** @type {Record<string, () => void>} */
const suites = {
  rust: () => run("cargo", ["test"]),
  web: () => run(process.execPath, ["scripts/web-tests.mjs"]),
};

const chosen = process.argv.slice(2);
await import("./build.mjs");
try {
  const names = chosen.length ? chosen : [...Object.keys(suites), "node", "browser"];
  for (const name of names) suites[name]?.();
  await nodeTests(
    names
      .filter((name) => !suites[name])
      .map((name) => (["node", "browser"].includes(name) ? `tests/${name}` : name)),
  );
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

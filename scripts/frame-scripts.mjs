// The scripts that the crate writes into frames. They are committed in their minified form, since a
// build by cargo alone has no bundler. With `--check`, this fails if they are out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./tools.mjs";

const ENTRIES = { "guard.min.js": "guard/main.js", "shell.min.js": "shell.js" };

/** @returns {Promise<{ path: string, code: string }[]>} */
async function outdated() {
  const scripts = [];
  for (const [name, entry] of Object.entries(ENTRIES)) {
    const { outputFiles } = await build({
      entryPoints: [join(root, "src/js/frame", entry)],
      write: false,
      bundle: true,
      minify: true,
      ignoreAnnotations: true,
      // In sloppy code, a widget's getter could reach the guard's functions through `caller`.
      tsconfigRaw: { compilerOptions: { alwaysStrict: true } },
      // A line break would shift the line numbers of the widget's errors.
      supported: { "template-literal": false },
    });
    scripts.push({ path: join(root, "src/runtime/link", name), code: outputFiles[0]?.text.trim() ?? "" });
  }
  return scripts.filter(({ path, code }) => !existsSync(path) || readFileSync(path, "utf8") !== code);
}

/** Rewriting an unchanged file would make cargo rebuild. @returns {Promise<void>} */
export async function writeFrameScripts() {
  for (const { path, code } of await outdated()) writeFileSync(path, code);
}

if (process.argv.includes("--check")) {
  for (const { path } of await outdated()) {
    console.error(`${path} is out of date. Run npm run build, and commit it.`);
    process.exitCode = 1;
  }
}

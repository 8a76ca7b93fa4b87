// Fails if a download, as a bundler ships it, is past its budget. Run it after a build.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { root } from "./tools.mjs";

/** @type {(files: Uint8Array[]) => number} */
export const gzipped = (files) => files.reduce((sum, bytes) => sum + gzipSync(bytes, { level: 9 }).length, 0);

/**
 * A module and all that it imports, minified. With `isSplit`, less what it imports only later.
 * @type {(contents: string, external?: string[], isSplit?: boolean) => Promise<Uint8Array[]>}
 */
export async function filesOf(contents, external = [], isSplit = false) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: root, loader: "tsx" },
    jsx: "automatic",
    absWorkingDir: root,
    outdir: root,
    external,
    splitting: isSplit,
    bundle: true,
    minify: true,
    format: "esm",
    metafile: true,
    write: false,
    logLevel: "error",
  });
  const chunks =
    metafile.outputs["stdin.js"]?.imports.filter(({ kind }) => kind === "import-statement") ?? [];
  const first = ["stdin.js", ...chunks.map(({ path }) => path)].map((path) => join(root, path));
  return outputFiles.filter(({ path }) => first.includes(path)).map((file) => file.contents);
}

export async function downloads() {
  const script = await filesOf('export * from "./dist/index.js"');
  const [, chat = ""] =
    /```tsx\n(.*?useWiredChat.*?)```/s.exec(readFileSync(join(root, "README.md"), "utf8")) ?? [];
  if (!chat) throw new Error("The README has no chat to measure.");
  return [
    {
      name: "The core: wasm and JavaScript",
      budget: 200_000,
      files: [readFileSync(join(root, "dist/casement.wasm")), ...script],
    },
    { name: "The core's JavaScript alone", budget: 22_300, files: script },
    {
      name: "The README's chat before its first widget",
      budget: 27_500,
      files: await filesOf(chat, ["react", "ai", "@ai-sdk/react"], true),
    },
  ];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { name, budget, files } of await downloads()) {
    console.log(`${name}: ${gzipped(files)} bytes gzipped, of ${budget} allowed`);
    if (gzipped(files) > budget) process.exitCode = 1;
  }
}

// Builds each page as a product's bundler would.
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";

/** The files by their paths, and for each page the tags that load it. */
export async function buildPages(pages) {
  const files = new Map([["/casement.wasm", await readFile("dist/casement.wasm")]]);
  const tags = {};
  for (const page of pages) {
    const { outputFiles, metafile } = await build({
      entryPoints: [`tests/bench/link/pages/${page}.js`],
      bundle: true,
      minify: true,
      splitting: true,
      format: "esm",
      drop: ["console"],
      write: false,
      outdir: "out",
      metafile: true,
      logLevel: "error",
    });
    // As Vite and Next do, the page names the chunks that its script imports at once.
    const chunks = metafile.outputs[`out/${page}.js`].imports.filter(
      ({ kind }) => kind === "import-statement",
    );
    const preloads = chunks.map(({ path }) => `<link rel="modulepreload" href="/${basename(path)}">`);
    tags[page] = `${preloads.join("")}<script type="module" src="/${page}.js"></script>`;
    for (const { path, contents } of outputFiles) files.set(`/${basename(path)}`, contents);
  }
  return { files, tags };
}

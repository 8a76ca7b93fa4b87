// The licences of other people's code in dist/, from what the bundler and cargo say went in.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "./tools.mjs";

/** @typedef {{ title: string, license: string, folder: string, authors: string }} Work */

const PACKAGE_FOLDER = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
/** The MCP SDK ships some of its own dependencies inlined, under a comment like this. */
const INLINED = /^\/\/#region .*node_modules\/((?:@[^/]+\/)?[^/]+)\//gm;

/** @type {(files: Set<string>) => Work[]} */
function npmPackages(files) {
  const folders = new Map();
  for (const file of files) {
    const folder = PACKAGE_FOLDER.exec(file)?.[0];
    if (!folder) continue;
    const inlined = [...readFileSync(file, "utf8").matchAll(INLINED)];
    for (const found of [folder, ...inlined.map((match) => join(root, "node_modules", match[1] ?? ""))]) {
      const { name, version, license, author } = JSON.parse(
        readFileSync(join(found, "package.json"), "utf8"),
      );
      const title = found === folder ? `${name} ${version}` : name;
      folders.set(title, { title, license, folder: found, authors: author?.name ?? author ?? "" });
    }
  }
  return [...folders.values()];
}

/** The crates that are linked into the wasm. Macros run only at build time. @returns {Work[]} */
function crates() {
  /** @type {(...args: string[]) => string} */
  const cargo = (...args) => execFileSync("cargo", args, { cwd: root, encoding: "utf8", maxBuffer: 2 ** 26 });
  const target = "wasm32-unknown-unknown";
  const tree = cargo(
    "tree",
    "-q",
    "--all-features",
    "--target",
    target,
    "--edges",
    "normal,no-proc-macro",
    "--prefix",
    "none",
  );
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  /** @type {{ packages: Record<string, any>[] }} */
  const { packages } = JSON.parse(
    cargo("metadata", "-q", "--all-features", "--format-version", "1", "--filter-platform", target),
  );
  return packages
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map(({ name, version, license, authors, manifest_path }) => ({
      title: `${name} ${version} (crate)`,
      license,
      folder: dirname(manifest_path),
      authors: authors.join(", "),
    }));
}

/** @type {(work: Work) => string} */
function licenceText({ title, license, folder, authors }) {
  if (!license) throw new Error(`${title} is bundled, and states no licence.`);
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice|copying)/i.test(name));
  // Where there is a choice of licence, it is used under MIT.
  const isChoice = /\bOR\b|\//.test(license) && !license.includes("AND") && files.includes("LICENSE-MIT");
  const texts = (isChoice ? ["LICENSE-MIT"] : files).map((name) =>
    readFileSync(join(folder, name), "utf8").trim(),
  );
  return texts.join("\n\n") || `By ${authors}, under ${license}. The package has no licence file.`;
}

/** @type {(bundledFiles: Set<string>) => string} */
export function notices(bundledFiles) {
  /** @type {Map<string, string[]>} */
  const byText = new Map();
  for (const work of [...npmPackages(bundledFiles), ...crates()].toSorted((a, b) =>
    a.title.localeCompare(b.title),
  )) {
    const text = licenceText(work);
    byText.set(text, [...(byText.get(text) ?? []), `${work.title}: ${work.license}`]);
  }
  const intro =
    "The built files of this package contain the works below.\n" +
    "casement.wasm and server.wasm also contain parts of the Rust standard library (MIT OR Apache-2.0).";
  const sections = [...byText].map(([text, titles]) => `${titles.join("\n")}\n\n${text}`);
  return `${[intro, ...sections].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

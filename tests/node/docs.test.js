import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/tools.mjs";
import { blocksOf, pages, read } from "../support/doc-examples.js";

test("every example type-checks against the built package", () => {
  // Inside the package, "casement" resolves through its own exports.
  const folder = join(root, "build/doc-examples");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const page of pages) {
    for (const { language, code, line } of blocksOf(page).filter((block) =>
      /^[tj]sx?$/.test(block.language),
    )) {
      // Blank lines in front, so that an error's line number is the page's.
      writeFileSync(
        join(folder, `${page.replaceAll("/", "-")}-${line}.${language}`),
        "\n".repeat(line) + code,
      );
    }
  }
  assert.ok(readdirSync(folder).some((name) => name.startsWith("README")));
  writeFileSync(join(folder, "control.ts"), `import { createHost } from "casement";\nawait createHost({});`);
  const config = {
    extends: "../../tsconfig.json",
    compilerOptions: { moduleDetection: "force" },
    include: ["."],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));

  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { stdout } = spawnSync(process.execPath, [tsc, "--pretty", "false"], {
    cwd: folder,
    encoding: "utf8",
  });
  const errors = stdout.split("\n").filter((line) => line.includes("error TS"));
  assert.deepEqual(
    errors.filter((line) => !line.startsWith("control.ts")),
    [],
  );
  assert.match(errors.join(), /control\.ts\(2,/, "a wrong example is noticed");
});

const linksOf = (page) =>
  [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(([link, file, anchor]) => ({
    name: `${page}: ${link}`,
    target: file ? posix.join(posix.dirname(page), file) : page,
    anchor,
  }));

test("every link between pages leads to a file and a heading", () => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const anchorsOf = (page) => [...read(page).matchAll(/^#+ (.+)/gm)].map((match) => anchorOf(match[1]));
  const works = ({ target, anchor }) =>
    existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor));
  const broken = pages.flatMap(linksOf).filter((link) => !works(link));
  assert.deepEqual(
    broken.map(({ name }) => name),
    [],
  );
});

test("no page of the package links to a file that the package leaves out", () => {
  // npm adds the last three to every package.
  const shipped = [...JSON.parse(read("package.json")).files, "README.md", "LICENSE", "package.json"];
  const ships = (path) => shipped.some((entry) => path === entry || path.startsWith(`${entry}/`));
  const links = pages.filter(ships).flatMap(linksOf);
  assert.ok(links.some(({ target }) => target === "docs/api.md"));
  assert.deepEqual(
    links.filter(({ target }) => !ships(target)).map(({ name }) => name),
    [],
  );
});

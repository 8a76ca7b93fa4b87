// The reference pages against the code that they describe.
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { pages, read } from "../support/doc-examples.js";

const filesIn = (folder, pattern) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => `${folder}/${name}`);

test("every code that the source raises is in a table of the docs", () => {
  const source = filesIn("src", /\.(rs|tsx?|js)$/)
    .map(read)
    .join("");
  const raised = /(?:(?:Problem|Self)::new|blame|CasementError|makeError)\(\s*"([a-z-]+)"/g;
  const codes = new Set([...source.matchAll(raised)].map((match) => match[1]));
  const docs = pages.map(read).join("");
  assert.ok(codes.has("remount-limit") && codes.has("no-browser"));
  assert.deepEqual(
    [...codes].filter((code) => !new RegExp(`^\\|.*\`${code}\``, "m").test(docs)),
    [],
  );
});

test("every test that the conformance page or the security page names exists", () => {
  const text = read("docs/compatibility.md") + read("docs/security.md");
  const rows = [...text.matchAll(/\| ([a-z-]+): (.+?) *\|$/gm)];
  const files = filesIn("tests/browser", /^(contract|core)\//);
  assert.ok(rows.length > 20);
  for (const [, name, title] of rows) {
    const scenarios = `tests/scenarios/${name}.rs`;
    const native = `fn ${title.toLowerCase().replaceAll("'", "").replaceAll(/\W+/g, "_")}`;
    if (existsSync(scenarios) && read(scenarios).includes(native)) continue;
    const source = read(files.find((file) => file.endsWith(`/${name}.test.js`)));
    assert.ok(source.replaceAll(/test\(\s*["`]/g, 'test("').includes(`test("${title}`), title);
  }
});

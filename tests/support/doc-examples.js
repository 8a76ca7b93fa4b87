// The fenced code blocks of the README and the docs.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/tools.mjs";

export const pages = [
  "README.md",
  "CHANGELOG.md",
  "examples/chat/README.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const read = (path) => readFileSync(join(root, path), "utf8");

export function blocksOf(page) {
  const text = read(page);
  return [...text.matchAll(/^( *)```(\w*).*\r?\n([^]*?)^\1```/gm)].map((match) => ({
    language: { typescript: "ts", javascript: "js" }[match[2]] ?? match[2],
    code: match[3],
    line: text.slice(0, match.index).split("\n").length,
  }));
}

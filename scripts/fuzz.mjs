// Runs each fuzz target, or the named ones, for FUZZ_SECONDS (default 300).
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { cargoTool, root, run } from "./tools.mjs";

const fuzz = cargoTool("cargo-fuzz", "0.13.2", "cargo-fuzz", "--locked");
const named = process.argv.slice(2);
for (const target of named.length ? named : readdirSync(join(root, "fuzz/seeds"))) {
  const corpus = join(root, "fuzz/corpus", target);
  mkdirSync(corpus, { recursive: true });
  const options = [
    `-max_total_time=${process.env.FUZZ_SECONDS ?? 300}`,
    "-max_len=512",
    "-verbosity=0",
    "-print_final_stats=1",
  ];
  run(fuzz, ["fuzz", "run", "--sanitizer", "none", target, corpus, `fuzz/seeds/${target}`, "--", ...options]);
}

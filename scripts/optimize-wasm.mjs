// Shrinks the module, and the names that it shares with wasm-bindgen's glue.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import binaryen from "binaryen";
import { root } from "./tools.mjs";

/** @typedef {{ imports: [string, string, string][], exports: [string, string][] }} ShortNames */

const PANICS =
  /^(core|alloc|std)\b.*(::panicking::|panic_already|panic_access_error|_fail(ed)?\b|handle_(alloc_)?error|capacity_overflow)/;
/** They put serde's errors into words, which nothing reads, and bring the formatting of floats with them. */
const UNREAD_WORDS =
  /^<(serde_core::de::Unexpected|T as serde_core::de::Expected|wasm_bindgen::JsValue as core::fmt::Debug)/;
const PASSES = [
  "-ocimfs",
  "60",
  "-Oz",
  "--flatten",
  "--rereloop",
  "-Oz",
  "-Oz",
  "--zero-filled-memory",
  "--low-memory-unused",
  "--strip-debug",
  "--strip-producers",
  "--strip-target-features",
];

/**
 * Each name ends in a hash, which gzip cannot shrink, and stands in both files. Short names save 5 kB.
 * @type {(glue: string, names: ShortNames) => string}
 */
function rename(glue, { imports, exports }) {
  /** @type {string[]} */
  const members = [];
  for (const [module, name, short] of imports) {
    const namespace = new RegExp(`"${module}": (import\\d+)`).exec(glue)?.[1];
    if (namespace === "import0")
      glue = glue.replace(new RegExp(`^( +)${name}:`, "m"), (_, indent) => `${indent}${short}:`);
    else members.push(`${short}: ${namespace}.${name}`);
  }
  for (const [name, short] of exports)
    glue = glue.replace(new RegExp(`\\bwasm\\.${name}\\b`, "g"), () => `wasm.${short}`);
  const modules = /return {\s+__proto__: null,\s+"\.\/casement_bg\.js": import0,[^}]*}/;
  if (!modules.test(glue)) throw new Error("wasm-bindgen's glue has changed its form.");
  return glue.replace(modules, () => `return { a: { ...import0, ${members.join(", ")} } }`);
}

/**
 * A panic formats a message that nothing prints, then traps. This leaves only the trap.
 * @type {(bytes: Uint8Array) => Uint8Array}
 */
function withBarePanics(bytes) {
  const module = binaryen.readBinary(bytes);
  // binaryen's types leave this out.
  const { getName, setBody } = /** @type {any} */ (binaryen).Function;
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const found = module.getFunctionByIndex(index);
    const name = getName(found).replaceAll(/\[\w{15,16}\]/g, "");
    if (PANICS.test(name)) setBody(found, module.unreachable());
    if (UNREAD_WORDS.test(name)) setBody(found, module.i32.const(0));
  }
  return module.emitBinary();
}

/**
 * Each path stands for two files: the module and its glue.
 * @type {(input: string, output: string) => void}
 */
export function optimize(input, output) {
  const wasmOpt = join(root, "node_modules/binaryen/bin/wasm-opt");
  const snipped = `${input}.snipped.wasm`;
  writeFileSync(snipped, withBarePanics(readFileSync(`${input}.wasm`)));
  const args = [
    wasmOpt,
    ...PASSES,
    "--minify-imports-and-exports-and-modules",
    snipped,
    "-o",
    `${output}.wasm`,
  ];
  const names = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
  writeFileSync(`${output}.js`, rename(readFileSync(`${input}.js`, "utf8"), names));
}

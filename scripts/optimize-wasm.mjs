// Shrinks the module, and the names that it shares with wasm-bindgen's glue.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import binaryen from "binaryen";
import { root } from "./tools.mjs";

/** @typedef {{ imports: [string, string, string][], exports: [string, string][] }} ShortNames */

const PANICS =
  /^(core|alloc|std)\b.*(::panicking::|panic_already|panic_access_error|_fail(ed)?\b|handle_(alloc_)?error|capacity_overflow)/;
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
  }
  const snipped = Buffer.from(module.emitBinary());
  const { offset, data } = /** @type {any} */ (module).getDataSegmentInfo(module.getDataSegment(".rodata"));
  const start = snipped.indexOf(Buffer.from(data));
  blankPlaces(snipped.subarray(start, start + data.byteLength), Number(offset));
  return snipped;
}

/**
 * Each possible panic has a record of its file, line and column, which only its message would read.
 * @type {(constants: Buffer, address: number) => void}
 */
function blankPlaces(constants, address) {
  /** @type {[number, number][]} */
  const unread = [];
  for (let at = 0; at + 16 <= constants.length; at += 4) {
    const file = constants.readUInt32LE(at) - address;
    const end = file + constants.readUInt32LE(at + 4);
    const isPlace =
      file >= 0 && end - file < 300 && /^[\w./+-]+\.rs\0$/.test(constants.toString("latin1", file, end + 1));
    if (isPlace) unread.push([at, at + 16], [file, end]);
  }
  for (const [start, end] of unread) constants.fill(0, start, end);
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

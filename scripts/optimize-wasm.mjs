// Shrinks the module.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import binaryen from "binaryen";
import { root, run } from "./tools.mjs";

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

/** @type {(input: string, output: string) => void} */
export function optimize(input, output) {
  const snipped = `${input}.snipped`;
  writeFileSync(snipped, withBarePanics(readFileSync(input)));
  run(process.execPath, [join(root, "node_modules/binaryen/bin/wasm-opt"), ...PASSES, snipped, "-o", output]);
}

import instantiate from "#server-core";
import { makeError } from "../shared/error.js";
import type { WasmSource } from "../shared/types/host.js";

let loading: Promise<unknown> | undefined;

/** The module is imported as code, since server bundlers move a script and leave its files behind. */
const ownCopy = async (): Promise<Uint8Array> =>
  (await import("../../../build/wasm/server/casement.wasm")).default;

export async function loadCore(wasm?: WasmSource): Promise<void> {
  loading ??= Promise.resolve(wasm ?? ownCopy()).then((source) => instantiate({ module_or_path: source }));
  try {
    await loading;
  } catch (cause) {
    loading = undefined;
    throw makeError(
      "wasm-unavailable",
      "Casement's WebAssembly for servers could not be loaded.",
      "If this runtime compiles none from bytes, import casement/server.wasm and give it as wasm.",
      cause,
    );
  }
}

import instantiate from "#core";
import { CasementError, makeError } from "../../shared/error.js";
import type { WasmSource } from "../../shared/types/host.js";
import { takeWasm } from "./wasm-file.js";

let loading: Promise<unknown> | undefined;

/**
 * Loads the wasm module, once for the page. `createHost` calls this; call it earlier to overlap
 * the download with connecting the client.
 */
export async function init(wasm?: WasmSource): Promise<void> {
  if (typeof document === "undefined") {
    throw new CasementError("no-browser", "Casement needs a browser page.", "Call it on the client only.");
  }
  loading ??= instantiate({ module_or_path: takeWasm(wasm) });
  try {
    await loading;
  } catch (cause) {
    loading = undefined;
    throw compilesWasm()
      ? makeError(
          "wasm-unavailable",
          "casement.wasm could not be loaded.",
          "Serve it beside the script and within the page's connect-src, or give its URL or bytes as wasm.",
          cause,
        )
      : makeError(
          "host-csp",
          "The host page's CSP does not let it compile WebAssembly.",
          "Add 'wasm-unsafe-eval' to the page's script-src.",
          cause,
        );
  }
}

function compilesWasm(): boolean {
  try {
    // WebKit applies the CSP only when a module is instantiated.
    return !!new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)));
  } catch {
    return false;
  }
}

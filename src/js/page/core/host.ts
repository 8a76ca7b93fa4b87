import { Core } from "#core";
import type { Host, HostOptions } from "../../shared/types/host.js";
import { init } from "./wasm.js";
import { createHandle } from "./widget.js";

/** Makes the host for one MCP connection. */
export async function createHost(options: HostOptions): Promise<Host> {
  await init(options?.wasm);
  const core: Core = new Core(options, (number: number) =>
    createHandle((method, first, second) => core.widget(number, method, first, second)),
  );
  const method = (name: keyof Host) => (first?: unknown, second?: unknown) => core.host(name, first, second);
  // The core marks its promises as handled. A caller's own should still warn when it is not.
  const task = (name: keyof Host) => async (first?: unknown, second?: unknown) =>
    core.host(name, first, second);
  return {
    tools: task("tools"),
    modelTools: task("modelTools"),
    entrypoints: task("entrypoints"),
    callFromModel: task("callFromModel"),
    launch: task("launch"),
    mount: task("mount"),
    prefetch: task("prefetch"),
    close: task("close"),
    modelContext: method("modelContext"),
    setContext: method("setContext"),
    notify: method("notify"),
    dropCache: method("dropCache"),
  };
}

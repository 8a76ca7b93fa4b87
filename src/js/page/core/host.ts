import { Core } from "#core";
import { withConnection } from "../../shared/client-options.js";
import { type KnowsRoute, ROUTE_NAMES } from "../../shared/route.js";
import { type KnowsSessions, SESSION_OF } from "../../shared/sessions.js";
import type { Host, HostOptions } from "../../shared/types/host.js";
import { init } from "./wasm.js";
import { createHandle } from "./widget.js";

export type NamedHost = Host & KnowsRoute & KnowsSessions;

/** Makes the host for one MCP connection. */
export async function createHost(options: HostOptions): Promise<Host> {
  await init(options?.wasm);
  const [given, connection] = withConnection(options, { isInPage: true, isDeclared: !!options?.onElicit });
  const core: Core = new Core(given, (number: number) => createHandle(core, number));
  // The core marks its promises as handled. These are async, so that a caller's own still warns.
  const host: NamedHost = {
    server: options.server,
    [ROUTE_NAMES]: (options.client as KnowsRoute | undefined)?.[ROUTE_NAMES],
    [SESSION_OF]: (result) => options.dialects?.map((dialect) => dialect.session?.(result)).find(Boolean),
    tools: async () => core.tools(),
    modelTools: async () => core.modelTools(),
    widgetTools: async () => core.widgetTools(),
    entrypoints: async () => core.entrypoints(),
    callFromModel: async (call, options) => core.callFromModel(call, options),
    launch: async (tool, options) => core.launch(tool, options),
    mount: async (container, options) => core.mount(container, options),
    elicit: async (question, options) => core.elicit(question, options),
    prefetch: async (tool) => core.prefetch(tool),
    consents: async () => core.consents(),
    revoke: async (id) => core.revoke(id),
    close: async () => {
      await core.close();
      connection?.close();
    },
    modelContext: () => core.modelContext(),
    setContext: (changes) => core.setContext(changes),
    notify: (notification) => core.notify(notification),
    dropCache: (uri) => core.dropCache(uri),
  };
  return host;
}

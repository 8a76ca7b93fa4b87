import { Core, lossOf, ToolList } from "#core";
import { adapterFor } from "../../shared/client-options.js";
import { EXPECT, type KnowsRoute, OFFERING_SIGN_IN, WITH_WARMING } from "../../shared/route.js";
import type { Host, HostOptions } from "../../shared/types/host.js";
import { consentStoreOf, otherTabs } from "./consents.js";
import { namesOf } from "./names.js";
import { init } from "./wasm.js";
import { createHandle } from "./widget.js";

function withSignIn(options: HostOptions): HostOptions {
  const offering = (options?.client as KnowsRoute | undefined)?.[OFFERING_SIGN_IN];
  if (!offering || typeof options.onElicit !== "function") return options;
  return { ...options, onElicit: offering(options.onElicit.bind(options)) };
}

/** Makes the host for one MCP connection. */
export async function createHost(options: HostOptions): Promise<Host> {
  const host = await makeHost(options);
  return (
    (options.client as KnowsRoute | undefined)?.[WITH_WARMING]?.(host, options, async () => makeHost) ?? host
  );
}

export { init };

/** A host that does not warm itself. */
export async function makeHost(options: HostOptions): Promise<Host> {
  await init(options?.wasm);
  const [adapter, connection] = adapterFor(
    options,
    { isInPage: true, isDeclared: !!options?.onElicit },
    lossOf,
  );
  const core: Core = new Core(withSignIn(options), adapter, consentStoreOf(options), (number: number) =>
    createHandle(core, number),
  );
  const tabs = otherTabs(options, (grant) => core.revoked(grant));
  const names = namesOf(options);
  const expect = (tool?: string): unknown => tool && names[EXPECT]?.(tool);
  // The core marks its promises as handled. These are async, so that a caller's own still warns.
  const host: Host = {
    ...names,
    tools: async () => core.tools(ToolList.All),
    modelTools: async () => core.tools(ToolList.ForModel),
    widgetTools: async () => core.widgetTools(),
    entrypoints: async () => core.tools(ToolList.Entrypoints),
    callFromModel: async (call, options) => core.callFromModel(call, options),
    launch: async (tool, options) => core.launch(tool, options),
    mount: async (container, options) => {
      if (!options?.resource) expect(options?.tool);
      return core.mount(container, options);
    },
    prefetch: async (tool) => {
      expect(tool);
      return core.prefetch(tool);
    },
    elicit: async (question, options) => core.elicit(question, options),
    consents: async () => core.consents(),
    async revoke(id) {
      const stored = id === undefined || !tabs ? [] : await host.consents();
      await core.revoke(id);
      const revoked = stored.find((consent) => consent.id === id);
      if (revoked || id === undefined) await tabs?.tell(revoked);
    },
    close: async () => {
      tabs?.close();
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

import { CasementError, makeError } from "../../shared/error.js";
import { EXPECT } from "../../shared/route.js";
import type { Host, HostOptions } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { DEFERS, namesOf } from "../core/names.js";
import { fetchWasm } from "../core/wasm-file.js";
import type { MakeHost } from "../warm/blank.js";
import { withWarming } from "../warm/warming.js";

export interface LazyHost extends Host {
  /** Loads the core now. It rejects as `createHost` does, and can then be called again. */
  load(): Promise<void>;
}

async function importCore(
  options: HostOptions,
  priority?: RequestPriority,
): Promise<typeof import("../core/host.js")> {
  // The module and its script come side by side.
  if (!options.wasm && typeof document !== "undefined") fetchWasm(priority);
  return import("../core/host.js").catch((cause) => {
    const hint = "Check the network. If the site has been deployed anew, reload the page.";
    throw makeError("wasm-unavailable", "Casement's script could not be loaded.", hint, cause);
  });
}

/** Loads the core before it is needed. A failure is not the host's, which tries again when it does need it. */
export async function loadCoreAhead(options: HostOptions, priority?: RequestPriority): Promise<MakeHost> {
  const { init, makeHost } = await importCore(options, priority);
  await init(options.wasm);
  return makeHost;
}

/** Failures to load that the host's owner has heard of. It reports them, so a component need not. */
export const toldToOwner: WeakSet<object> = new WeakSet();

/** `onSettled` hears how each attempt to load the core ended. */
export function createLazyHost(
  options: HostOptions,
  onSettled?: (error?: Error & Diagnostic) => void,
): LazyHost {
  const names = { ...namesOf(options), [DEFERS]: !options.dialects?.length };
  let host: Host | undefined;
  let loading: Promise<Host> | undefined;
  let closing: Promise<void> | undefined;
  let context: Parameters<Host["setContext"]>[0] = {};

  async function start(): Promise<Host> {
    const made = await (await importCore(options)).makeHost(options);
    try {
      made.setContext(context);
    } catch (error) {
      await made.close();
      throw error;
    }
    return (host = made);
  }

  async function loaded(tool?: string): Promise<Host> {
    if (closing) throw new CasementError("host-closed", "The host is closed.", "Create a new host.");
    loading ??= start().then(
      (made) => (onSettled?.(), made),
      (error) => {
        loading = undefined;
        if (onSettled) toldToOwner.add(Object(error));
        onSettled?.(error);
        throw error;
      },
    );
    if (!host) names[EXPECT]?.(tool);
    return loading;
  }

  const lazy: LazyHost = {
    ...names,
    load: async () => void (await loaded()),
    mount: async (container, given) =>
      (await loaded(given?.resource ? undefined : given?.tool)).mount(container, given),
    prefetch: async (tool) => (await loaded(tool)).prefetch(tool),
    tools: async () => (await loaded()).tools(),
    modelTools: async () => (await loaded()).modelTools(),
    entrypoints: async () => (await loaded()).entrypoints(),
    callFromModel: async (...given) => (await loaded()).callFromModel(...given),
    launch: async (...given) => (await loaded()).launch(...given),
    elicit: async (...given) => (await loaded()).elicit(...given),
    consents: async () => (await loaded()).consents(),
    revoke: async (id) => (await loaded()).revoke(id),
    // Until it has loaded it has no widget, and has kept nothing.
    widgetTools: async () => host?.widgetTools() ?? [],
    modelContext: () => host?.modelContext() ?? [],
    notify: (notification) => host?.notify(notification),
    dropCache: (uri) => host?.dropCache(uri),
    setContext: (changes) => (host ? host.setContext(changes) : void (context = { ...context, ...changes })),
    close: async () =>
      (closing ??=
        host?.close() ??
        Promise.resolve(
          loading?.then(
            (made) => made.close(),
            () => {},
          ),
        )),
  };
  return withWarming(lazy, options, async () => {
    const makeHost = await loadCoreAhead(options, "low");
    await loaded();
    return makeHost;
  });
}

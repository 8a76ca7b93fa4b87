// Gets a host ready for its next widget while the user writes and the model thinks. It only reads:
// the core judges every answer when a widget is shown, as it would have without this.
import { AHEAD, type Ahead, EXPECT, type KnowsRoute, type RouteMessage, WARM } from "../../shared/route.js";
import type { Host, HostOptions } from "../../shared/types/host.js";
import { inTurn, WARM_MS } from "./allowance.js";
import { holdBlank, type MakeHost } from "./blank.js";
import { likeliest, noteShown } from "./likeliest.js";
import { mayWarm, standBy } from "./standby.js";

/** Keys come far more often than anything runs out. */
const RECHECK_MS = 5000;

/** Loads the core, with no word to the embedder if that fails. */
export type LoadCore = () => Promise<MakeHost>;

export type WarmHost = Host & { [WARM]?(): void };

class Warmer {
  #host: Host;
  #options: HostOptions;
  #loadCore: LoadCore;
  /** Lasts from the first key until the user and the model have been idle for `WARM_MS`. */
  #spell?: AbortController;
  #idle?: ReturnType<typeof setTimeout>;
  #hasFrame = false;
  #nextCheck = 0;

  constructor(host: Host, options: HostOptions, loadCore: LoadCore) {
    this.#host = host;
    this.#options = options;
    this.#loadCore = loadCore;
  }

  warm(): void {
    if (!mayWarm(this.#options)) return;
    const { signal } = (this.#spell ??= new AbortController());
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.letGo(), WARM_MS);
    if (performance.now() < this.#nextCheck) return;
    this.#nextCheck = Infinity;
    void this.#work(signal);
  }

  letGo(): void {
    clearTimeout(this.#idle);
    this.#spell?.abort();
    this.#spell = undefined;
    this.#hasFrame = false;
    this.#nextCheck = 0;
  }

  async #work(signal: AbortSignal): Promise<void> {
    const route = (this.#options.client as KnowsRoute | undefined)?.[AHEAD];
    // What fails is done again when a widget needs it, and reported then.
    const isDue = await (route ? this.#readByRoute(route, signal) : this.#readByHost(signal)).catch(
      () => false,
    );
    this.#nextCheck = performance.now() + (isDue ? RECHECK_MS : WARM_MS);
  }

  /** Whether there are widgets to check on again. With none, the core is not loaded. */
  async #readByRoute(route: Ahead, signal: AbortSignal): Promise<boolean> {
    const { dialects, cacheResources } = this.#options;
    const step = <Value>(work: () => Promise<Value>): Promise<Value> =>
      inTurn(async () => (signal.aborted ? Promise.reject(signal.reason) : work()));
    const widgets = likeliest(await step(route.tools));
    // A dialect finds widgets where the route's list shows none.
    if (signal.aborted || (widgets.length === 0 && !dialects?.length)) return false;
    const [first, ...others] = cacheResources === false ? [] : widgets;
    const [makeHost, widget] = await Promise.all([
      this.#loadCore(),
      first && step(() => route.widget(first)),
    ]);
    await this.#holdFrame(makeHost, widget, signal);
    for (const other of others) await step(() => route.widget(other));
    return true;
  }

  /** Another client's answers cannot be metered, so it is asked for one widget. */
  async #readByHost(signal: AbortSignal): Promise<boolean> {
    const makeHost = await this.#loadCore();
    const [first] = likeliest(await this.#host.tools());
    if (!first) return false;
    await this.#holdFrame(makeHost, undefined, signal);
    if (this.#options.cacheResources !== false) await this.#host.prefetch(first.tool);
    return false;
  }

  async #holdFrame(makeHost: MakeHost, like: RouteMessage | undefined, signal: AbortSignal): Promise<void> {
    if (this.#hasFrame || signal.aborted) return;
    this.#hasFrame = true;
    await holdBlank(makeHost, this.#options, like, signal);
  }
}

/** `host`, made to warm itself when the user writes anywhere in the page. */
export function withWarming<Given extends Host>(
  host: Given,
  options: HostOptions,
  loadCore: LoadCore,
): Given {
  if (!mayWarm(options) || !(options.client ?? options.connect)) return host;
  const warmer = new Warmer(host, options, loadCore);
  const closed = new AbortController();
  const warm = (): void => (closed.signal.aborted ? undefined : warmer.warm());
  const forget = (options.client as KnowsRoute | undefined)?.[AHEAD]?.forget;
  // Rich editors cancel this event, and then have no `input`.
  addEventListener("beforeinput", warm, { capture: true, signal: closed.signal });
  let isFirst = true;
  function expectWidget(): void {
    if (isFirst && !closed.signal.aborted) standBy(options);
    isFirst = false;
  }
  const changed: Partial<WarmHost> & KnowsRoute = {
    [WARM]: warm,
    [EXPECT](tool) {
      expectWidget();
      (host as KnowsRoute)[EXPECT]?.(tool);
    },
    modelTools() {
      warm();
      return host.modelTools();
    },
    mount(container, given) {
      if (!given?.resource) expectWidget();
      noteShown(given?.tool);
      return host.mount(container, given);
    },
    callFromModel(call, given) {
      noteShown(call?.name);
      return host.callFromModel(call, given);
    },
    notify(notification) {
      if (/list_changed$|updated$/.test(notification?.method)) forget?.();
      host.notify(notification);
    },
    dropCache(uri) {
      forget?.();
      host.dropCache(uri);
    },
    close() {
      closed.abort();
      warmer.letGo();
      forget?.();
      return host.close();
    },
  };
  return { ...host, ...changed };
}

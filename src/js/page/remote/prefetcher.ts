// Showing a widget takes the tool list, then the widget, then perhaps the list of resources. They are
// asked for together, and kept until the host comes for them. It still judges each as any other answer.
import type { RouteMessage } from "../../shared/route.js";

const KEPT_MS = 10_000;
/** Tools can share a widget, which the host would have read only once. */
const MOST_TOOLS = 4;

type Exchange = (method: string, params: object) => Promise<RouteMessage>;

export const SHOW = "casement/show";

export class Prefetcher {
  #exchange: Exchange;
  /** Each is given once. A key is a method, or a tool's name after a space. */
  #kept = new Map<string, Promise<RouteMessage | undefined>>();
  #tools = new Set<string>();
  #hasListed = false;

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  #keep(key: string, answer: Promise<RouteMessage>): void {
    // What fails is asked again in the usual way, which reports the cause.
    const kept = answer.then((line) => (line.result ? line : undefined)).catch(() => undefined);
    this.#kept.set(key, kept);
    void kept.then(() => setTimeout(() => this.#kept.get(key) === kept && this.#kept.delete(key), KEPT_MS));
  }

  /** Once the host has the tool list, it knows best what else it needs. */
  expect(tool: string | undefined): void {
    if (this.#hasListed) return;
    if (!this.#kept.has("tools/list")) this.#keep("tools/list", this.#exchange("tools/list", {}));
    if (typeof tool !== "string" || this.#tools.has(tool) || this.#tools.size === MOST_TOOLS) return;
    this.#tools.add(tool);
    this.#keep(` ${tool}`, this.#exchange(SHOW, { tool }));
  }

  /** The list of tools, if it has been asked for and not yet taken. */
  get listing(): Promise<unknown> | undefined {
    return this.#kept.get("tools/list");
  }

  forget(): void {
    this.#kept.clear();
  }

  /** The answer that is kept, or else that of `ask`. */
  async answer(method: string, params: object, ask: () => Promise<RouteMessage>): Promise<RouteMessage> {
    const { uri, ...others } = params as { uri?: string };
    const isPlain = Object.keys(others).length === 0;
    const kept = isPlain ? await (uri ? this.#takeWidget(uri) : this.#take(method)) : undefined;
    const line = kept ?? (await ask());
    this.#hasListed ||= method === "tools/list";
    if (line.listing) this.#keep("resources/list", Promise.resolve({ result: line.listing }));
    return line;
  }

  #take(key: string): Promise<RouteMessage | undefined> | undefined {
    const kept = this.#kept.get(key);
    this.#kept.delete(key);
    return kept;
  }

  #takeWidget(uri: string): Promise<RouteMessage | undefined> {
    const widgets = [...this.#kept].filter(([key]) => key.startsWith(" "));
    const matches = widgets.map(async ([key, kept]) => ((await kept)?.uri === uri ? key : Promise.reject()));
    return Promise.any(matches).then(
      (key) => this.#take(key),
      () => undefined,
    );
  }
}

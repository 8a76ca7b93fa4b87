// Showing a widget takes the tool list, then the widget, then perhaps the list of resources. They are
// asked for together, and kept until the host comes for them. It still judges each as any other answer.
import { type Ahead, MOST_EXPECTED, type RouteMessage } from "../../shared/route.js";
import type { Tool } from "../../shared/types/mcp.js";
import { WARM_MS } from "../warm/allowance.js";

const KEPT_MS = 10_000;
const LIST = "tools/list";

/** `isAhead`: no widget waits for it yet. */
type Exchange = (method: string, params: object, isAhead?: boolean) => Promise<RouteMessage>;

interface Kept {
  line: Promise<RouteMessage | undefined>;
  /** The widget's address, where that is known before the answer. */
  uri?: string;
}

export const SHOW = "casement/show";

export class Prefetcher implements Ahead {
  #exchange: Exchange;
  /** Each is given once. A key is a method, or a tool's name after a space. */
  #kept = new Map<string, Kept>();
  #expected = new Set<string>();
  /** Widgets that are not worth reading ahead: the host has them for good, or they failed or were too large. */
  #settled = new Set<string>();
  #hasListed = false;
  /** The list, if the host has it for good. */
  #listed?: RouteMessage;

  constructor(exchange: Exchange) {
    this.#exchange = exchange;
  }

  #keep(key: string, answer: Promise<RouteMessage>, keptMs = KEPT_MS, uri?: string): Kept {
    // What fails is asked again in the usual way, which reports the cause.
    const kept = {
      uri,
      line: answer.then((line) => (line.result ? line : undefined)).catch(() => undefined),
    };
    const drop = (): unknown => this.#kept.get(key) === kept && this.#kept.delete(key);
    this.#kept.set(key, kept);
    void kept.line.then((line) => (line ? setTimeout(drop, keptMs) : drop()));
    return kept;
  }

  /** Once the host has the tool list, it knows best what else it needs. */
  expect(tool: string | undefined): void {
    if (this.#hasListed) return;
    if (!this.#kept.has(LIST)) this.#keep(LIST, this.#exchange(LIST, {}));
    if (typeof tool !== "string" || this.#expected.has(tool) || this.#expected.size === MOST_EXPECTED) return;
    this.#expected.add(tool);
    if (!this.#kept.has(` ${tool}`)) this.#keep(` ${tool}`, this.#exchange(SHOW, { tool }));
  }

  tools = async (): Promise<Tool[]> => {
    const read = (): Kept =>
      this.#kept.get(LIST) ?? this.#keep(LIST, this.#exchange(LIST, {}, true), WARM_MS);
    const { tools = [] }: { tools?: Tool[] } = (this.#listed ?? (await read().line))?.result ?? {};
    return tools;
  };

  widget: Ahead["widget"] = async ({ tool, uri }) => {
    if (this.#settled.has(uri)) return undefined;
    const key = ` ${tool}`;
    const kept = this.#kept.get(key) ?? this.#keep(key, this.#exchange(SHOW, { tool }, true), WARM_MS, uri);
    const line = await kept.line;
    if (!line) this.#settled.add(uri);
    return line;
  };

  /** The list of tools, if it has been asked for and not yet taken. */
  get listing(): Promise<RouteMessage | undefined> | undefined {
    return this.#kept.get(LIST)?.line;
  }

  forget = (): void => {
    this.#kept.clear();
    this.#settled.clear();
    this.#listed = undefined;
  };

  /** The answer that is kept, or else that of `ask`. */
  async answer(method: string, params: object, ask: () => Promise<RouteMessage>): Promise<RouteMessage> {
    const { uri, ...others } = params as { uri?: string };
    const isPlain = Object.keys(others).length === 0;
    const kept = isPlain ? await (uri ? this.#takeWidget(uri) : this.#take(method)) : undefined;
    const line = kept ?? (await ask());
    this.#hasListed ||= method === LIST;
    const isLasting = !!line.result && !("ttlMs" in line.result);
    if (method === LIST) this.#listed = isLasting ? line : undefined;
    if (isLasting && uri?.startsWith("ui://")) this.#settled.add(uri);
    if (line.listing) this.#keep("resources/list", Promise.resolve({ result: line.listing }));
    return line;
  }

  #take(key: string): Promise<RouteMessage | undefined> | undefined {
    const kept = this.#kept.get(key);
    this.#kept.delete(key);
    return kept?.line;
  }

  #takeWidget(uri: string): Promise<RouteMessage | undefined> {
    const widgets = [...this.#kept].filter(([key, kept]) => key.startsWith(" ") && (kept.uri ?? uri) === uri);
    const matches = widgets.map(async ([key, { line }]) =>
      (await line)?.uri === uri ? key : Promise.reject(),
    );
    return Promise.any(matches).then(
      (key) => this.#take(key),
      () => undefined,
    );
  }
}

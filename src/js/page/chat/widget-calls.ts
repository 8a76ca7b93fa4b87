// The model's calls of widgets' own tools. The server's turn pauses at one, and the page runs it.
import type { AbstractChat, UIMessage } from "ai";
import { SEALED } from "../../shared/tool-output.js";
import {
  widgetPrefixOf,
  isToolPart,
  isWidgetCall,
  shortHash,
  type ToolPart,
} from "../../shared/tool-part.js";
import type { Host, WidgetTool } from "../../shared/types/host.js";
import type { JsonObject } from "../../shared/types/mcp.js";

/** Each pause starts the server's count of steps again, so the page keeps one for the whole reply. */
const MOST_STEPS = 25;

const isDue = (part: ToolPart): boolean =>
  isWidgetCall(part) &&
  (part.state === "input-available" || (part.state === "approval-responded" && !!part.approval?.approved));

/** With no `server`, two hosts would give widgets of one address the same names. */
function nameIn(key: string, host: Host, { name }: WidgetTool): string {
  if (!key || host.server) return name;
  const prefix = widgetPrefixOf(name) ?? "";
  return name.replace(prefix, `widget_${shortHash(key + prefix, 16).padStart(8, "0")}_`);
}

export class WidgetCalls {
  #chat: AbstractChat<UIMessage>;
  /** What the last request offered. A call goes to the host that offered its name, whatever its part says. */
  #offered = new Map<string, { host: Host; name: string }>();
  #running?: AbortController;

  constructor(chat: AbstractChat<UIMessage>) {
    this.#chat = chat;
  }

  get isRunning(): boolean {
    return !!this.#running;
  }

  get isDue(): boolean {
    return !!this.#chat.lastMessage?.parts.filter(isToolPart).some(isDue);
  }

  async offer(hosts: [string, Host][]): Promise<WidgetTool[]> {
    const lists = hosts.map(async ([key, host]) =>
      (await host.widgetTools().catch(() => [])).map((tool) => ({
        host,
        tool,
        name: nameIn(key, host, tool),
      })),
    );
    const offers = (await Promise.all(lists)).flat();
    // The model would read one tool's description, and its arguments would go to the other.
    const unique = offers.filter((one) => !offers.some((other) => other !== one && other.name === one.name));
    this.#offered = new Map(unique.map(({ host, tool, name }) => [name, { host, name: tool.name }]));
    return unique.map(({ tool, name }) => ({ ...tool, name }));
  }

  /** Runs the last message's calls in their order. Gives whether the turn should go on. */
  async run(hosts: () => [string, Host][]): Promise<boolean> {
    const chat = this.#chat;
    const { id, parts = [] } = chat.lastMessage ?? {};
    const { signal } = (this.#running = new AbortController());
    try {
      // After a reload, a call that is approved only now has had no request before it.
      if (this.#offered.size === 0) await this.offer(hosts());
      for (const [at, part] of parts.entries()) {
        if (!isToolPart(part) || !isDue(part)) continue;
        const outcome = await this.#call(part, signal);
        const last = chat.lastMessage;
        if (signal.aborted || !last || last.id !== id) return false;
        // By place, since `addToolOutput` would take the first call with that id in any message.
        const answered = last.parts.with(at, { ...part, ...outcome } as UIMessage["parts"][number]);
        chat.messages = chat.messages.with(-1, { ...last, parts: answered });
      }
      return parts.filter(({ type }) => type === "step-start").length < MOST_STEPS;
    } finally {
      this.#running = undefined;
    }
  }

  async #call(part: ToolPart, signal: AbortSignal): Promise<object> {
    const { host, name = "" } = this.#offered.get(String(part.toolName)) ?? {};
    try {
      if (!host) throw new Error("No open widget offers this tool.");
      const { modelResult } = await host.callFromModel(
        { name, arguments: part.input as JsonObject },
        { signal },
      );
      return { state: "output-available", output: { ...modelResult, [SEALED]: { version: 1 } } };
    } catch (error) {
      return { state: "output-error", errorText: (error as Error).message };
    }
  }

  stop(): void {
    this.#running?.abort();
  }
}

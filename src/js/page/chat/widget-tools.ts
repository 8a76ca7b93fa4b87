// The model's calls of widgets' own tools. The server's turn pauses at one, and the page runs it.
import { SEALED } from "../../shared/tool-output.js";
import { shortHash, type ToolPart, widgetKeyOf, widgetPrefixOf } from "../../shared/tool-part.js";
import type { Host, WidgetTool } from "../../shared/types/host.js";
import type { JsonObject } from "../../shared/types/mcp.js";

/** With no `server`, two hosts would give widgets of one address the same names. */
function nameIn(key: string, host: Host, { name }: WidgetTool): string {
  if (!key || host.server) return name;
  const prefix = widgetPrefixOf(name) ?? "";
  return name.replace(prefix, `widget_${shortHash(key + prefix, 16).padStart(8, "0")}_`);
}

export class WidgetTools {
  #hosts: () => [string, Host][];
  /** What the last request offered. A call goes to the host that offered its name, whatever its part says. */
  #offered = new Map<string, { host: Host; name: string }>();
  /** By each call's key, so that none is made again when its part comes back without its output. */
  #outcomes = new Map<string, object>();

  constructor(hosts: () => [string, Host][]) {
    this.#hosts = hosts;
  }

  async offer(): Promise<WidgetTool[]> {
    const lists = this.#hosts().map(async ([key, host]) =>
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

  outcomeOf(part: ToolPart): object | undefined {
    return this.#outcomes.get(widgetKeyOf(part));
  }

  async call(part: ToolPart, signal: AbortSignal): Promise<void> {
    // After a reload, a call that is approved only now has had no request before it.
    if (this.#offered.size === 0) await this.offer();
    const { host, name = "" } = this.#offered.get(String(part.toolName)) ?? {};
    try {
      if (!host) throw new Error("No open widget offers this tool.");
      const { modelResult } = await host.callFromModel(
        { name, arguments: part.input as JsonObject },
        { signal },
      );
      this.#outcomes.set(widgetKeyOf(part), {
        state: "output-available",
        output: { ...modelResult, [SEALED]: { version: 1 } },
      });
    } catch (error) {
      if (!signal.aborted)
        this.#outcomes.set(widgetKeyOf(part), { state: "output-error", errorText: (error as Error).message });
    }
  }
}

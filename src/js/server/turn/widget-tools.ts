// The tools of the widgets in the page. The turn pauses at a call of one, and the page runs it.
//
// Threat: the page, or a widget through it, names a tool like a server's, or fills each request with
// definitions. So only a name of the page host's own form passes, and only so many. Cost: a page can
// still tell its own user's model anything, as it can in a message.
import { wellFormed } from "../../shared/notices.js";
import { type ToolOrigin, type ToolOutput, withoutSealed } from "../../shared/tool-output.js";
import { widgetPrefixOf } from "../../shared/tool-part.js";
import type { WidgetTool } from "../../shared/types/host.js";
import type { Tool } from "../../shared/types/mcp.js";
import type { ServerHost } from "../types.js";
import { toModelOutput } from "./output.js";
import { type ProviderSchema, providerSchema } from "./schema.js";
import type { Output, ToolDefinition } from "./types.js";

const MOST_TOOLS = 64;
const MOST_CHARACTERS = 256 * 1024;
const MOST_CHARACTERS_EACH = 40 * 1024;

/** A server's tool or a widget's, as the model gets it. */
export interface OfferedTool extends ToolDefinition, Pick<ProviderSchema, "restore"> {
  title?: string;
  origin: ToolOrigin;
  /** What the model gets of a tool part's output. */
  forModel(input: unknown, output: unknown): Output | Promise<Output>;
}

export interface WidgetTools {
  tools: OfferedTool[];
  /** The starts of the names of tools whose widget has started anew. */
  fresh: Set<string>;
  leftOut: number;
}

const textOf = (given: unknown, most: number): string | undefined =>
  typeof given === "string" ? wellFormed(given.slice(0, most)) : undefined;

export const titleOf = ({ title, annotations }: Tool): string | undefined =>
  textOf(title, 200) ?? textOf(annotations?.title, 200);

function offer(tool: WidgetTool, host: ServerHost | undefined, resultCharacters?: number): OfferedTool {
  const { schema, restore } = providerSchema(tool.inputSchema);
  const name = textOf(tool.widget?.name, 200) ?? tool.name;
  const origin: ToolOrigin = { tool: name, hasWidget: false, key: "", isWidgetTool: true };
  return {
    name: tool.name,
    title: titleOf(tool) ?? name,
    description: textOf(tool.description, MOST_CHARACTERS_EACH),
    schema,
    restore,
    origin,
    forModel(_input, output) {
      const given =
        typeof output === "object" && output ? output : { content: [{ type: "text", text: String(output) }] };
      // A page that is wired by hand may send a widget's whole result.
      const result = withoutSealed(given as ToolOutput);
      const seen = host?.modelResult(tool.name, result) ?? result;
      // A widget's own tool has no widget, so its data is for the model.
      return toModelOutput({ ...seen, structuredContent: result.structuredContent }, resultCharacters);
    },
  };
}

/** `isTaken` tells the names that servers have, or may have once they are back. */
export function widgetToolsOf(
  given: unknown,
  isTaken: (name: string) => boolean,
  host: ServerHost | undefined,
  resultCharacters?: number,
): WidgetTools {
  const listed: WidgetTool[] = Array.isArray(given) ? given : [];
  const [tools, fresh] = [new Map<string, OfferedTool>(), new Set<string>()];
  let room = MOST_CHARACTERS;
  for (const tool of listed.slice(0, 16 * MOST_TOOLS)) {
    const prefix = widgetPrefixOf(tool?.name);
    if (!prefix || isTaken(tool.name) || tools.has(tool.name) || tools.size === MOST_TOOLS) continue;
    try {
      const { length } = JSON.stringify([tool.description, tool.inputSchema]);
      if (length > Math.min(room, MOST_CHARACTERS_EACH)) continue;
      // A tool that then fails has cost its work too.
      room -= length;
      tools.set(tool.name, offer(tool, host, resultCharacters));
      if (tool.widget?.fresh) fresh.add(prefix);
    } catch {
      // A schema that is too deep costs only its own tool.
    }
  }
  return { tools: [...tools.values()], fresh, leftOut: listed.length - tools.size };
}

// The tools of the widgets in the page. They have no `execute`: the turn pauses, and the page runs them.
//
// Threat: the page, or a widget through it, names a tool like a server's, or fills each request with
// definitions. So only a name of the page host's own form passes, and only so many. Cost: a page can
// still tell its own user's model anything, as it can in a message.
import * as ai from "ai";
import { wellFormed } from "../../shared/notices.js";
import { type ToolOrigin, type ToolOutput, withoutSealed } from "../../shared/tool-output.js";
import { widgetPrefixOf } from "../../shared/tool-part.js";
import type { WidgetTool } from "../../shared/types/host.js";
import type { Tool } from "../../shared/types/mcp.js";
import type { ServerHost } from "../types.js";
import { toModelOutput } from "./output.js";
import { providerSchema } from "./schema.js";

const MOST_TOOLS = 64;
const MOST_CHARACTERS = 256 * 1024;
const MOST_CHARACTERS_EACH = 40 * 1024;

export interface WidgetTools {
  tools: ai.ToolSet;
  /** The starts of the names of tools whose widget has started anew. */
  fresh: Set<string>;
  leftOut: number;
}

const textOf = (given: unknown, most: number): string | undefined =>
  typeof given === "string" ? wellFormed(given.slice(0, most)) : undefined;

export const titleOf = ({ title, annotations }: Tool): string | undefined =>
  textOf(title, 200) ?? textOf(annotations?.title, 200);

function toAiTool(
  tool: WidgetTool,
  host: ServerHost | undefined,
  resultCharacters?: number,
): ai.ToolSet[string] {
  const { schema, restore } = providerSchema(tool.inputSchema);
  const name = textOf(tool.widget?.name, 200) ?? tool.name;
  const origin: ToolOrigin = { tool: name, hasWidget: false, key: "", isWidgetTool: true };
  return ai.dynamicTool({
    title: titleOf(tool) ?? name,
    description: textOf(tool.description, MOST_CHARACTERS_EACH),
    inputSchema: ai.jsonSchema(schema, { validate: (value) => ({ success: true, value: restore(value) }) }),
    metadata: { casement: origin },
    toModelOutput({ output }: { output: unknown }) {
      const given =
        typeof output === "object" && output ? output : { content: [{ type: "text", text: String(output) }] };
      // A page that is wired by hand may send a widget's whole result.
      const result = withoutSealed(given as ToolOutput);
      const seen = host?.modelResult(tool.name, result) ?? result;
      // A widget's own tool has no widget, so its data is for the model.
      return toModelOutput({ ...seen, structuredContent: result.structuredContent }, resultCharacters);
    },
  } as never);
}

/** `isTaken` tells the names that servers have, or may have once they are back. */
export function widgetToolsOf(
  given: unknown,
  isTaken: (name: string) => boolean,
  host: ServerHost | undefined,
  resultCharacters?: number,
): WidgetTools {
  const listed: WidgetTool[] = Array.isArray(given) ? given : [];
  const [tools, fresh] = [new Map<string, ai.ToolSet[string]>(), new Set<string>()];
  let room = MOST_CHARACTERS;
  for (const tool of listed.slice(0, 16 * MOST_TOOLS)) {
    const prefix = widgetPrefixOf(tool?.name);
    if (!prefix || isTaken(tool.name) || tools.has(tool.name) || tools.size === MOST_TOOLS) continue;
    try {
      const { length } = JSON.stringify([tool.description, tool.inputSchema]);
      if (length > Math.min(room, MOST_CHARACTERS_EACH)) continue;
      // A tool that then fails has cost its work too.
      room -= length;
      tools.set(tool.name, toAiTool(tool, host, resultCharacters));
      if (tool.widget?.fresh) fresh.add(prefix);
    } catch {
      // A schema that is too deep costs only its own tool.
    }
  }
  return { tools: Object.fromEntries(tools), fresh, leftOut: listed.length - tools.size };
}

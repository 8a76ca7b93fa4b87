// Which widgets the model is likeliest to open. What the user is writing plays no part: a server sees
// which widgets are read, and must learn nothing of a draft from that.
import type { Tool } from "../../shared/types/mcp.js";
import { widgetUriOf } from "../../shared/widget-uri.js";

const MOST_WIDGETS = 3;
const MOST_REMEMBERED = 20;

/** The tools whose widgets this page has shown, in any chat, with the latest first. */
let recent: string[] = [];

export function noteShown(tool: string | undefined): void {
  if (tool) recent = [tool, ...recent.filter((name) => name !== tool)].slice(0, MOST_REMEMBERED);
}

export interface ToolWidget {
  tool: string;
  uri: string;
}

/** Those that were shown last, and then the server's first. */
export function likeliest(tools: Tool[]): ToolWidget[] {
  const rank = ({ name }: Tool): number => (recent.includes(name) ? recent.indexOf(name) : MOST_REMEMBERED);
  const widgets = new Map<string, ToolWidget>();
  for (const tool of tools.toSorted((first, second) => rank(first) - rank(second))) {
    const uri = widgetUriOf(tool);
    const isForModel = Object(tool._meta?.ui).visibility?.includes?.("model") ?? true;
    if (uri && isForModel && !widgets.has(uri)) widgets.set(uri, { tool: tool.name, uri });
  }
  return [...widgets.values()].slice(0, MOST_WIDGETS);
}

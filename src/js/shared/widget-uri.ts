// For code that runs without the core. `policy/tool.rs` has the rule, and a test holds the two equal.
import type { Tool } from "./types/mcp.js";

/** The address of a tool's widget, in each spelling that servers use. */
export function widgetUriOf(tool: Tool | undefined): string | undefined {
  const { _meta: meta, extensionMetadata, extension_metadata } = Object(tool);
  const ui = meta?.ui ?? (extensionMetadata ?? extension_metadata)?.["io.modelcontextprotocol/ui"];
  const spellings: unknown[] = [ui?.resourceUri, ui?.resource_uri, meta?.["ui/resourceUri"]];
  const uri = spellings.find((spelling) => spelling !== undefined);
  return typeof uri === "string" ? uri : undefined;
}

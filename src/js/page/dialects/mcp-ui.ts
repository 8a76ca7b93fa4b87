import script from "bundle:../../frame/dialects/mcp-ui.ts";
import { splitDocument } from "../../shared/document.js";
import type { Dialect } from "../../shared/types/host.js";
import type { McpUiData } from "../../shared/types/mcp-ui.js";
import type { JsonObject, ResourceContent } from "../../shared/types/mcp.js";
import { carry, kindOf, textOf, unchanged } from "./carrier.js";

/** A framed page cannot be measured from outside. */
const PAGE_HEIGHT = 400;

function firstAddress(list: string): URL | undefined {
  const line = list.split(/[\r\n]+/).find((each) => /^\s*https?:\/\//i.test(each) && URL.canParse(each));
  return line === undefined ? undefined : new URL(line);
}

function content(item: ResourceContent): ResourceContent {
  const kind = kindOf(item);
  if (kind !== "text/html" && kind !== "text/uri-list") return item;
  const text = textOf(item);
  if (text === undefined) return unchanged(item);
  const meta: JsonObject = item._meta ?? {};
  const [, preferred] = Array.isArray(meta["mcpui.dev/ui-preferred-frame-size"])
    ? meta["mcpui.dev/ui-preferred-frame-size"]
    : [];
  const data: McpUiData = {
    renderData: meta["mcpui.dev/ui-initial-render-data"] as JsonObject | undefined,
    height: Number(String(preferred).replace(/px$/, "")) || undefined,
  };
  if (kind === "text/html") return carry(item, script, { ...data, page: splitDocument(text) }, {});
  const address = firstAddress(text);
  if (!address) return item;
  // As mcp-ui's own renderer does. The rest of the query stays as it was written.
  if (data.renderData && !address.searchParams.has("waitForRenderData"))
    address.search += `${address.search ? "&" : ""}waitForRenderData=true`;
  const framing = { ...data, height: data.height ?? PAGE_HEIGHT, url: address.href };
  return carry(item, script, framing, { csp: { frameDomains: [address.origin] } });
}

/** mcp-ui before MCP Apps: a widget that comes inside a tool's result, and its messages. */
export const mcpUi: Dialect = { content, showsEmbedded: true };

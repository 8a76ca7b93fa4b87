import script from "bundle:../../frame/dialects/openai.ts";
import { splitDocument } from "../../shared/document.js";
import type { Dialect } from "../../shared/types/host.js";
import type { JsonObject, ResourceContent, Tool } from "../../shared/types/mcp.js";
import { carry, kindOf, textOf, unchanged } from "./carrier.js";

const withoutAbsent = (members: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(members).filter(([, value]) => value != null));

function tool(declared: Tool): Tool {
  const meta: JsonObject = declared._meta ?? {};
  if (!Object.keys(meta).some((key) => key.startsWith("openai/"))) return declared;
  const ui = withoutAbsent(Object(meta.ui));
  const isApp = (ui.resourceUri ?? meta["ui/resourceUri"]) != null;
  const visibility = [
    ...(meta["openai/visibility"] === "private" ? [] : ["model"]),
    ...(isApp || meta["openai/widgetAccessible"] === true ? ["app"] : []),
  ];
  const resourceUri = isApp ? undefined : meta["openai/outputTemplate"];
  return { ...declared, _meta: { ...meta, ui: { ...withoutAbsent({ resourceUri, visibility }), ...ui } } };
}

/** This dialect lets a bare host name stand for its https origin. */
function origins(domains: unknown): unknown {
  if (!Array.isArray(domains)) return domains;
  return domains.map((domain) =>
    typeof domain === "string" && /^[\w*][\w.-]*(:\d+)?\/?$/.test(domain) ? `https://${domain}` : domain,
  );
}

function content(item: ResourceContent): ResourceContent {
  if (kindOf(item) !== "text/html+skybridge") return item;
  const html = textOf(item);
  if (html === undefined) return unchanged(item);
  const meta: JsonObject = item._meta ?? {};
  const lists = meta["openai/widgetCSP"] as JsonObject | undefined;
  const csp =
    lists &&
    withoutAbsent({
      connectDomains: origins(lists.connect_domains),
      resourceDomains: origins(lists.resource_domains),
      frameDomains: origins(lists.frame_domains),
    });
  const ui = { csp, prefersBorder: meta["openai/widgetPrefersBorder"], domain: meta["openai/widgetDomain"] };
  return carry(item, script, splitDocument(html), { ...withoutAbsent(ui), "casement/awaitsResult": true });
}

/** ChatGPT's Apps SDK: its declarations, its MIME type and `window.openai`. */
export const openai: Dialect = { tool, content };

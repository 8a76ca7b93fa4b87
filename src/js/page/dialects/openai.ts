import script from "bundle:../../frame/dialects/openai.ts";
import { splitDocument } from "../../shared/document.js";
import type { Dialect } from "../../shared/types/host.js";
import type { JsonObject, ResourceContent, Tool, ToolResult } from "../../shared/types/mcp.js";
import { carry, isApp, isCarried, kindOf, textOf, unchanged } from "./carrier.js";
import { widgetUriOf } from "../../shared/widget-uri.js";

/** The others only describe a tool, and standard apps carry them too. */
const ACCESS_MEMBERS = ["openai/outputTemplate", "openai/widgetAccessible", "openai/visibility"];
const USES_GLOBAL =
  /\b(window|globalThis|self)\??\.openai\b|\bopenai\??\.(tool[A-Z]|callTool|\w*[wW]idgetState|sendFollowUp)|openai:set_globals/;

const withoutAbsent = (members: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(members).filter(([, value]) => value != null));

function tool(declared: Tool): Tool {
  const meta: JsonObject = declared._meta ?? {};
  if (!ACCESS_MEMBERS.some((key) => key in meta)) return declared;
  const ui = withoutAbsent(Object(meta.ui));
  const hasApp = widgetUriOf({ ...declared, _meta: { ...meta, ui } }) !== undefined;
  const visibility = [
    ...(meta["openai/visibility"] === "private" ? [] : ["model"]),
    ...(hasApp || meta["openai/widgetAccessible"] === true ? ["app"] : []),
  ];
  const resourceUri = hasApp ? undefined : meta["openai/outputTemplate"];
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
  if (kindOf(item) !== "text/html+skybridge" && !isApp(item)) return item;
  const html = textOf(item);
  if (html === undefined) return isApp(item) ? item : unchanged(item);
  const meta: JsonObject = item._meta ?? {};
  // ChatGPT gives `window.openai` to MCP Apps too. Those that show no sign of wanting it stay as they are.
  const isForChatGpt = Object.keys(meta).some((key) => key.startsWith("openai/")) || USES_GLOBAL.test(html);
  if (isApp(item) && (!isForChatGpt || isCarried(html))) return item;
  const awaitsResult = !isApp(item) || !html.includes("ui/initialize");
  const lists = meta["openai/widgetCSP"] as JsonObject | undefined;
  const csp =
    lists &&
    withoutAbsent({
      connectDomains: origins(lists.connect_domains),
      resourceDomains: origins(lists.resource_domains),
      frameDomains: origins(lists.frame_domains),
    });
  const ui = { csp, prefersBorder: meta["openai/widgetPrefersBorder"], domain: meta["openai/widgetDomain"] };
  return carry(item, script, splitDocument(html), {
    ...withoutAbsent(ui),
    "casement/awaitsResult": awaitsResult,
  });
}

function session(result: ToolResult): string | undefined {
  const id = result._meta?.["openai/widgetSessionId"];
  return typeof id === "string" ? id : undefined;
}

/** ChatGPT's Apps SDK: its declarations, its MIME type and `window.openai`. */
export const openai: Dialect = { tool, content, session };

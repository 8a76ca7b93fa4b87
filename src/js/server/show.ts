// What a GET gives: a widget, and with it all that a page needs to show it. Each part is a request
// that the page could have made itself, and the core judges it as one.
import type { Answer, RouteMessage } from "../shared/route.js";
import type { ResourceContent, Tool } from "../shared/types/mcp.js";
import { widgetUriOf } from "../shared/widget-uri.js";

type Ask = (method: string, params?: object) => Promise<Answer>;

async function widgetOf(name: string, ask: Ask): Promise<string | undefined> {
  const { tools = [] } = ((await ask("tools/list")).result ?? {}) as { tools?: Tool[] };
  return widgetUriOf(tools.find((tool) => tool.name === name));
}

/** A page then looks for the widget's declarations in the list of resources. */
function lacksDeclarations({ result }: Answer): boolean {
  const { contents } = (result ?? {}) as { contents?: ResourceContent[] };
  return (
    Array.isArray(contents) &&
    contents.some((item) => /profile="?mcp-app/i.test(String(item?.mimeType)) && !item._meta?.ui)
  );
}

export async function show(query: URLSearchParams, ask: Ask): Promise<RouteMessage> {
  const tool = query.has("uri") ? null : query.get("tool");
  if (tool === null) return ask("resources/read", { uri: query.get("uri") });
  const uri = await widgetOf(tool, ask);
  if (!uri?.startsWith("ui://")) return { result: {} };
  const read = await ask("resources/read", { uri });
  const listing = lacksDeclarations(read) ? (await ask("resources/list")).result : undefined;
  return { ...read, uri, listing };
}

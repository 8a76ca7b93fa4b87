import type { JsonObject, PlainClient, ResourceContent, Tool, ToolCall } from "../../shared/types/mcp.js";
import type { Policy } from "../../shared/types/policy.js";
import { createBridge } from "./bridge.js";
import { type ContextForgeOptions, openGateway } from "./gateway.js";
import { createSession } from "./session.js";

export type { ContextForgeOptions };
export { CasementError } from "../../shared/error.js";

/** Opens an MCP session on a ContextForge virtual server, and gives what `createHost` needs for it. */
export async function connectContextForge(
  options: ContextForgeOptions,
): Promise<{ client: PlainClient; policy: Policy }> {
  const gateway = openGateway(options);
  const session = createSession(gateway);
  const callFromWidget = createBridge(gateway, session);
  await session.initialize();

  const client: PlainClient = {
    async listTools(params, request) {
      // With MCP Apps switched off since, the list would hold app-only tools, unmarked.
      await session.initialize();
      const place = { cursor: params?.cursor };
      const [page, records] = await Promise.all([
        session.request<{ tools: Tool[] }>("tools/list", place, request),
        session.request<{ tools: ToolRecord[] }>("list_tools", place, request),
      ]);
      return { ...page, tools: withUpstreamNames(page.tools, records.tools).map(leaveAudienceToGateway) };
    },
    async readResource({ uri }, request) {
      const result = await session.request<{ contents: ResourceContent[] }>(
        "resources/read",
        { uri },
        request,
      );
      for (const content of result.contents) restoreLists(Object(content._meta?.ui));
      return result;
    },
    callTool({ name, arguments: input = {}, _meta }, request = {}) {
      // Other members, such as server_id, would steer the gateway.
      const call = { name, arguments: input, _meta } satisfies ToolCall;
      const { caller = "model" } = request;
      return caller === "model"
        ? session.request("tools/call", call, request)
        : callFromWidget(call, caller, request);
    },
    // No listResources: the gateway's entries name their owners and their addresses.
  };
  // The gateway lists no app-only tool, and prefixes the names that it does list.
  return { client, policy: { conventions: "contextforge", unlistedTools: true } };
}

/** The gateway's own record of a listed tool. Its other members name owners and addresses. */
interface ToolRecord {
  name: string;
  originalName: string;
  customNameSlug: string;
}

/** Gives the core each tool's other name. A tool that came between the two lists waits for the next. */
function withUpstreamNames(tools: Tool[], records: ToolRecord[]): Tool[] {
  const byName = new Map(records.map((record) => [record.name, record]));
  return tools.flatMap((tool) => {
    const record = byName.get(tool.name);
    if (!record) return [];
    const names = {
      "casement/upstreamName": record.originalName,
      "casement/namePrefix": tool.name.slice(0, -record.customNameSlug.length),
    };
    return { ...tool, _meta: { ...tool._meta, ...names } };
  });
}

/**
 * The gateway lists an audience only for a tool that opens a widget. Taking its silence for
 * "model only" would refuse the tools meant for both, so the AppBridge judges those calls.
 */
function leaveAudienceToGateway(tool: Tool): Tool {
  if (tool._meta?.ui || "extensionMetadata" in tool || "extension_metadata" in tool) return tool;
  return { ...tool, _meta: { ...tool._meta, ui: { visibility: ["model", "app"] } } };
}

/** The gateway lets a lone string stand for a list of one, and hands it on as it is. */
function restoreLists(ui: JsonObject): void {
  const csp: JsonObject = Object(ui.csp);
  for (const key of Object.keys(csp)) if (typeof csp[key] === "string") csp[key] = [csp[key]];
  for (const key of ["sandbox", "permissions"]) if (typeof ui[key] === "string") ui[key] = [ui[key]];
}

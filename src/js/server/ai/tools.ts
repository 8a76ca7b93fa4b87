import { dynamicTool, jsonSchema, type ToolSet } from "ai";
import { CasementError } from "../../shared/error.js";
import { seal, SEALED, type ToolOrigin, type ToolOutput, withoutSealed } from "../../shared/tool-output.js";
import type { JsonObject, Tool } from "../../shared/types/mcp.js";
import { addKey } from "../keys.js";
import type { ServerHost } from "../types.js";
import { approvalOf, claimCall, recordCall } from "./approvals.js";
import { providerName } from "./names.js";
import { toModelOutput } from "./output.js";

export type Servers = ServerHost | Record<string, ServerHost>;

export interface AiToolsOptions {
  /** The SDK's `experimental_toolApprovalSecret`. With it, any instance can take an approval. */
  approvalSecret?: string;
  /** With this, a server whose tools cannot be listed is left out. Without it, `aiTools` rejects. */
  onError?(error: unknown, server: string | undefined): void;
}

const isHost = (value: unknown): value is ServerHost =>
  typeof (value as ServerHost | undefined)?.callFromModel === "function";

function hostsOf(given: ServerHost | Record<string, ServerHost>): [string | undefined, ServerHost][] {
  if (isHost(given)) return [[undefined, given]];
  const isRecord = typeof given === "object" && given && !("then" in given) && !(given instanceof Map);
  if (isRecord && Object.values(given).every(isHost)) return Object.entries(given);
  throw new CasementError(
    "invalid-option",
    "aiTools takes a server host, or an object of them.",
    "Pass what `await createServerHost({ client })` gives.",
  );
}

function toAiTool(
  host: ServerHost,
  server: string | undefined,
  tool: Tool,
  toolName: string,
  secret?: string,
): ToolSet[string] {
  const hasWidget = !!(tool._meta?.ui as JsonObject | undefined)?.resourceUri;
  const origin: ToolOrigin = {
    server,
    serverId: host.server?.id ?? null,
    tool: tool.name,
    hasWidget,
    key: crypto.randomUUID(),
  };
  return dynamicTool({
    title: tool.title,
    description: tool.description,
    // Providers refuse a schema that is not an object's, or that has no properties.
    inputSchema: jsonSchema({ properties: {}, ...tool.inputSchema, type: "object" }),
    metadata: { casement: origin },
    onInputAvailable: ({ toolCallId, input }) => recordCall(host, { toolCallId, toolName, input }),
    async execute(input, { abortSignal, toolCallId, messages }) {
      const approval = approvalOf(toolCallId, messages);
      await claimCall(host, { toolCallId, toolName, input }, approval, secret);
      const call = { name: tool.name, arguments: input as JsonObject };
      const outcome = await host.callFromModel(call, { signal: abortSignal });
      return approval
        ? seal(outcome, "approval", approval.approvalId)
        : seal(outcome, "metadata", origin.key);
    },
    toModelOutput({ output }) {
      if (typeof output !== "object" || !output) return { type: "text", value: String(output) };
      const stored = output as ToolOutput;
      // A conversation from before Casement holds whole results.
      return toModelOutput(stored[SEALED] ? withoutSealed(stored) : host.modelResult(tool.name, stored));
    },
  });
}

/** The model's tools, for `streamText` or `generateText`. With several hosts, each name starts with its host's key. */
export async function aiTools(
  servers: ServerHost | Record<string, ServerHost>,
  { onError, approvalSecret }: AiToolsOptions = {},
): Promise<ToolSet> {
  const lists = hostsOf(servers).map(async ([server, host]) => {
    addKey(host, server ?? "");
    const tools = await host.modelTools().catch((error) => {
      if (!onError) throw error;
      onError(error, server);
      return [];
    });
    const named = async (tool: Tool) => {
      const name = await providerName(server, tool.name);
      return [name, toAiTool(host, server, tool, name, approvalSecret)];
    };
    return Promise.all(tools.map(named));
  });
  return Object.fromEntries((await Promise.all(lists)).flat());
}

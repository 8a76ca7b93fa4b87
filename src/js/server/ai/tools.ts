import * as ai from "ai";
import { CasementError, makeError } from "../../shared/error.js";
import {
  type KeySource,
  QUESTION,
  seal,
  SEALED,
  type ToolOrigin,
  type ToolOutput,
  withoutSealed,
} from "../../shared/tool-output.js";
import type { JsonObject, Tool } from "../../shared/types/mcp.js";
import { addKey } from "../keys.js";
import type { ServerHost, ServerOutcome } from "../types.js";
import { approvalOf, claimCall, recordCall } from "./approvals.js";
import { listInTime, serverWords } from "./listing.js";
import { providerName } from "./names.js";
import { toModelOutput } from "./output.js";
import { providerSchema } from "./schema.js";
import { checkVersion } from "./version.js";
import { titleOf, widgetToolsOf } from "./widget-tools.js";

export type Servers = ServerHost | Record<string, ServerHost>;

export interface AiToolsOptions {
  /** The SDK's `experimental_toolApprovalSecret`. With it, any instance can take an approval. */
  approvalSecret?: string;
  /** How long a turn waits for a server's tools. Default 5,000. */
  waitMs?: number;
  /** How much of one result's text the model gets. Default 400,000. */
  resultCharacters?: number;
  /** What the page's `host.widgetTools()` gave. It is checked and bounded here. */
  widgetTools?: unknown;
  /** With this, a server whose tools cannot be listed is left out. Without it, `aiTools` rejects. */
  onError?(error: unknown, server: string | undefined): void;
}

const isHost = (value: unknown): value is ServerHost =>
  typeof (value as ServerHost | undefined)?.callFromModel === "function";

export function hostsOf(given: ServerHost | Record<string, ServerHost>): [string | undefined, ServerHost][] {
  if (isHost(given)) return [[undefined, given]];
  const isRecord = typeof given === "object" && given && !("then" in given) && !(given instanceof Map);
  if (isRecord && Object.values(given).every(isHost)) return Object.entries(given);
  throw new CasementError(
    "invalid-option",
    "aiTools takes a server host, or an object of them.",
    "Pass what `await createServerHost({ client })` gives.",
  );
}

/** On a tool set: what `aiMessages` tells the model about it. The SDK ignores a symbol, and a spread keeps it. */
export const NOTES = Symbol("notes");
/** The same, for the widgets that have started anew. */
export const FRESH = Symbol("fresh");
export type NotedTools = ai.ToolSet & { [NOTES]?: string[]; [FRESH]?: Set<string> };

/** The SDK gives an error's `toString()` to the model and the user. The server's own words help both. */
export function inPlainWords(error: unknown): unknown {
  if (!(error instanceof CasementError)) return error;
  const { serverMessage = error.message } = error;
  return Object.defineProperty(error, "toString", { value: () => serverMessage, configurable: true });
}

/** A server's own member of the question's name must not pass for one. */
export async function outputOf(outcome: ServerOutcome, keyFrom: KeySource, key: string): Promise<ToolOutput> {
  const { [QUESTION]: _forged, ...output } = await seal(outcome, keyFrom, key);
  return outcome.question ? { ...output, [QUESTION]: outcome.question } : output;
}

/** What the tools of one turn need to know of it, and tell it. */
interface Turn {
  /** The keys of the servers whose questions the page takes. */
  takesQuestions: string[];
  onStart(toolCallId: string): void;
  onAsked(): void;
}

const newStep = (): string => crypto.randomUUID().replaceAll("-", "").slice(0, 12);

function inputSchemaOf(given: unknown): ai.Schema {
  const { schema, restore } = providerSchema(given);
  return ai.jsonSchema(schema, { validate: (value) => ({ success: true, value: restore(value) }) });
}

function toAiTool(
  host: ServerHost,
  server: string | undefined,
  tool: Tool,
  toolName: string,
  options: AiToolsOptions,
  turn: Turn | undefined,
): ai.ToolSet[string] {
  const hasWidget = !!(tool._meta?.ui as JsonObject | undefined)?.resourceUri;
  const serverId = host.server?.id ?? null;
  const origin: ToolOrigin = { server, serverId, tool: tool.name, hasWidget, key: crypto.randomUUID() };
  const made = ai.dynamicTool({
    title: titleOf(tool),
    description: tool.description,
    inputSchema: inputSchemaOf(tool.inputSchema),
    metadata: { casement: { ...origin, step: newStep() } },
    onInputAvailable: ({ toolCallId, input }) => recordCall(host, { toolCallId, toolName, input }),
    async execute(input, { abortSignal, toolCallId, messages }) {
      // Calls run once their step is complete, so any later one belongs to the next.
      Object.assign(made, { metadata: { casement: { ...origin, step: newStep() } } });
      turn?.onStart(toolCallId);
      const approval = approvalOf(toolCallId, messages);
      try {
        await claimCall(host, { toolCallId, toolName, input }, approval, options.approvalSecret);
        const call = { name: tool.name, arguments: input as JsonObject };
        const takesQuestions = turn?.takesQuestions.some((key) => key === server || key === "");
        const outcome = await host.callFromModel(call, { signal: abortSignal, takesQuestions });
        if (outcome.question) turn?.onAsked();
        return approval
          ? outputOf(outcome, "approval", approval.approvalId)
          : outputOf(outcome, "metadata", origin.key);
      } catch (error) {
        throw inPlainWords(error);
      }
    },
    toModelOutput({ output }) {
      if (typeof output !== "object" || !output) return { type: "text", value: String(output) };
      const stored = output as ToolOutput;
      // A conversation from before Casement holds whole results.
      const result = stored[SEALED] ? withoutSealed(stored) : host.modelResult(tool.name, stored);
      return toModelOutput(result, options.resultCharacters);
    },
  });
  return made;
}

const unusable = ({ name }: Tool, cause: unknown): CasementError =>
  makeError(
    "tool-unusable",
    `The tool ${JSON.stringify(name.slice(0, 80))} is left out, since its input schema cannot be given to a provider.`,
    "Its server must make the schema smaller, or correct its references.",
    cause,
  );

const leftOut = (count: number): CasementError =>
  new CasementError(
    "tool-unusable",
    `Of the page's widgetTools, ${count} are left out.`,
    "Send only what host.widgetTools() gives: at most 64 tools, of 256 KiB together.",
  );

/** The model's tools, for `streamText` or `generateText`. With several hosts, each name starts with its host's key. */
export const aiTools = (servers: Servers, options: AiToolsOptions = {}): Promise<ai.ToolSet> =>
  toolsFor(servers, options);

export async function toolsFor(servers: Servers, options: AiToolsOptions, turn?: Turn): Promise<ai.ToolSet> {
  checkVersion();
  const { onError, waitMs = 5000 } = options;
  const notes: string[] = [];
  const lists = hostsOf(servers).map(async ([server, host]) => {
    addKey(host, server ?? "");
    const listed = await listInTime(host, server, waitMs).catch((error) => {
      if (!onError) throw error;
      return error as CasementError;
    });
    if (!Array.isArray(listed)) {
      notes.push(
        `${serverWords(host, server)} is not available now, so its tools are missing from this turn.`,
      );
      if (onError) onError(listed, server);
      else host.report(listed);
      return [];
    }
    const names = await Promise.all(listed.map((tool) => providerName(server, tool.name)));
    return listed.flatMap((tool, at) => {
      const name = names[at] as string;
      try {
        return [[name, toAiTool(host, server, tool, name, options, turn)]];
      } catch (cause) {
        host.report(unusable(tool, cause));
        return [];
      }
    });
  });
  const tools: NotedTools = Object.fromEntries((await Promise.all(lists)).flat());
  const hosts = hostsOf(servers);
  const isTaken = (name: string): boolean =>
    Object.hasOwn(tools, name) || hosts.some(([key]) => name.startsWith(`${key}__`));
  const ofWidgets = widgetToolsOf(options.widgetTools, isTaken, hosts[0]?.[1], options.resultCharacters);
  Object.assign(tools, ofWidgets.tools, ofWidgets.fresh.size > 0 && { [FRESH]: ofWidgets.fresh });
  if (ofWidgets.leftOut > 0) hosts[0]?.[1].report(leftOut(ofWidgets.leftOut));
  if (notes.length > 0) tools[NOTES] = notes.toSorted();
  return tools;
}

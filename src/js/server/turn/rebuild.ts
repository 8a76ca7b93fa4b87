// Threat: the SDK passes a part's members on to the provider, where one can set a message's role or name
// any file under the operator's key, and it fetches a file's address. So each message is written anew
// from known members. Cost: what a provider comes to need back must be added here.
import { CasementError } from "../../shared/error.js";
import { wellFormed } from "../../shared/notices.js";
import type { JsonObject } from "../../shared/types/mcp.js";
import type { RequestBudget } from "./budget.js";
import { NOTE_KIND, rebuiltNote } from "./context.js";
import type { Files } from "./files.js";
import type { ChatMessage, ChatPart } from "./types.js";

type Role = "user" | "assistant";

const TOOL_STATES = [
  "input-streaming",
  "input-available",
  "approval-requested",
  "approval-responded",
  "output-available",
  "output-error",
  "output-denied",
];

/** What providers need back of their own replies. Each holds its content, and none names a stored item. */
const ECHOED = [
  "signature",
  "thoughtSignature",
  "redactedData",
  "redactedContent",
  "reasoningEncryptedContent",
  "phase",
  "namespace",
  "stamp",
];
/** The SDK spreads this provider's members over the message itself. */
const SPREAD_PROVIDER = "openaiCompatible";

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const textOf = (value: unknown): string | undefined =>
  typeof value === "string" ? wellFormed(value) : undefined;
const flagOf = (value: unknown): boolean | undefined => (typeof value === "boolean" ? value : undefined);

const invalid = (what: string): CasementError =>
  new CasementError(
    "invalid-option",
    what,
    "Pass the messages of useChat, and give your own prompt as instructions.",
  );

function echoed(metadata: unknown): JsonObject | undefined {
  const providers = Object.entries(isObject(metadata) ? metadata : {}).flatMap(([provider, given]) => {
    if (provider === SPREAD_PROVIDER || !isObject(given)) return [];
    const members = ECHOED.filter((name) => typeof given[name] === "string").map((name) => [
      name,
      given[name],
    ]);
    if (provider === "openrouter" && Array.isArray(given.reasoning_details))
      members.push(["reasoning_details", given.reasoning_details]);
    return members.length > 0 ? [[provider, Object.fromEntries(members)]] : [];
  });
  return providers.length > 0 ? Object.fromEntries(providers) : undefined;
}

function approvalOf(given: unknown): object | undefined {
  if (!isObject(given) || typeof given.id !== "string") return undefined;
  return {
    id: given.id,
    approved: flagOf(given.approved),
    isAutomatic: flagOf(given.isAutomatic),
    reason: textOf(given.reason),
    requestReason: textOf(given.requestReason),
    signature: textOf(given.signature),
    ...("inputSchemaInput" in given && { inputSchemaInput: given.inputSchemaInput }),
  };
}

function toolPart(given: JsonObject, type: string, budget: RequestBudget): object {
  const { toolCallId, toolName, state, output } = given;
  const isNamed = type !== "dynamic-tool" || typeof toolName === "string";
  if (typeof toolCallId !== "string" || !isNamed || !TOOL_STATES.includes(state as string))
    throw invalid("A tool part needs its toolCallId, its tool's name and a known state.");
  const approval = approvalOf(given.approval);
  if (isObject(output)) budget.itemsOf(output.content);
  const isProviders = given.providerExecuted === true && type !== "dynamic-tool";
  return {
    // A provider's own tool is none of the product's, though it has a type like theirs.
    type: isProviders ? "dynamic-tool" : type,
    toolName: isProviders ? type.slice("tool-".length) : textOf(toolName),
    toolCallId: wellFormed(toolCallId),
    title: textOf(given.title),
    state,
    input: given.input ?? given.rawInput ?? {},
    output,
    errorText: state === "output-error" ? (textOf(given.errorText) ?? "The tool failed.") : undefined,
    preliminary: flagOf(given.preliminary),
    dynamic: flagOf(given.dynamic),
    approval,
    toolMetadata: isObject(given.toolMetadata) ? given.toolMetadata : undefined,
    callProviderMetadata: echoed(given.callProviderMetadata),
    // OpenAI takes the id of such a call as the name of a stored item. Anthropic's holds its whole result.
    providerExecuted:
      (given.providerExecuted === true && toolCallId.startsWith("srvtoolu_") && !approval) || undefined,
  };
}

function partsOf(list: unknown, role: Role, files: Files, budget: RequestBudget): ChatPart[] {
  if (!Array.isArray(list)) throw invalid("Each message must have a list of parts.");
  const parts = budget.itemsOf(list).map((given): object | undefined => {
    if (!isObject(given) || typeof given.type !== "string") throw invalid("Each part must have a type.");
    const { type } = given;
    const providerMetadata = role === "assistant" ? echoed(given.providerMetadata) : undefined;
    if (type === "text") return { type, text: textOf(given.text) ?? "", providerMetadata };
    if (type === "file") return files.rebuild(type, given, providerMetadata);
    if (type.startsWith("data-")) return { type, id: textOf(given.id), data: given.data };
    if (role === "user") return undefined;
    if (type === "step-start") return { type };
    if (type === "custom" && given.kind === NOTE_KIND) return rebuiltNote(given.providerMetadata, budget);
    if (type === "reasoning") return { type, text: textOf(given.text) ?? "", providerMetadata };
    if (type === "reasoning-file") return files.rebuild(type, given, providerMetadata);
    if (type === "dynamic-tool" || type.startsWith("tool-")) return toolPart(given, type, budget);
    if (type !== "steering-message") return undefined;
    const said = partsOf(given.parts, "user", files, budget);
    return { type, parts: said.filter((part) => part.type === "text" || part.type === "file") };
  });
  return parts.filter((part) => part !== undefined) as ChatPart[];
}

/** A conversation that holds only what a page may choose. It throws for one that is malformed or too long. */
export function rebuilt(messages: unknown, files: Files, budget: RequestBudget): ChatMessage[] {
  if (!Array.isArray(messages)) throw invalid("messages must be a list of UI messages.");
  // From the end, since the newest files are the ones to keep.
  const reversed = budget.itemsOf(messages).toReversed();
  const conversation = reversed.map((given): ChatMessage => {
    const { role, parts, metadata } = isObject(given) ? given : ({} as JsonObject);
    if (role !== "user" && role !== "assistant")
      throw invalid('Each message\'s role must be "user" or "assistant".');
    const { fromWidget } = Object(metadata);
    return { role, parts: partsOf(parts, role, files, budget), metadata: { fromWidget } };
  });
  for (const part of conversation[0]?.parts ?? [])
    if ("state" in part && part.state === "approval-responded") budget.countApprovedCall();
  return conversation.reverse();
}

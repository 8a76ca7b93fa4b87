// Reads the tool calls and `mcp-apps` events out of a conversation, in AG-UI's form or the AI SDK's.
import { parse as parsePartial } from "partial-json";
import { sortedJson } from "../../shared/sorted-json.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";

/** A message of an AG-UI agent, or a UI message of the AI SDK. */
export interface StreamMessage {
  id: string;
  role: string;
  parts?: readonly object[];
  toolCalls?: readonly { id: string; function: { name: string; arguments: string } }[];
  toolCallId?: string;
  activityType?: string;
  content?: unknown;
}

export interface AppEvent {
  server?: string;
  resourceUri: string;
  input: JsonObject;
  result?: ToolResult;
}

export interface StreamCall {
  /** Stays the same as the call goes on, and after a reload. Providers reuse a call's own id. */
  key: string;
  messageId: string;
  /** The tool's name as the model knows it. An event that belongs to no call has none. */
  name?: string;
  input: JsonObject;
  /** "held": it awaits the user's approval, or was denied. */
  state: "writing" | "held" | "running" | "answered";
  isApproved?: boolean;
  /** The user has spoken since. */
  isPast?: boolean;
  event?: AppEvent;
}

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
const listOf = <Item>(value: readonly Item[] | undefined): Item[] => (Array.isArray(value) ? value : []);

function readEvent(content: unknown): AppEvent | undefined {
  const { resourceUri, toolInput, result, serverId, serverHash } = objectOf(content);
  if (typeof resourceUri !== "string") return undefined;
  const server = serverId ?? serverHash;
  return {
    server: typeof server === "string" ? server : undefined,
    resourceUri,
    input: objectOf(toolInput),
    result: isObject(result) ? (result as ToolResult) : undefined,
  };
}

function attempt(parse: (text: string) => unknown, text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function readArguments(text: string): Pick<StreamCall, "input" | "state"> {
  const whole = attempt(JSON.parse, text);
  if (isObject(whole)) return { input: whole, state: "running" };
  return { input: objectOf(attempt(parsePartial, text)), state: "writing" };
}

function stateOfPart(state: unknown, approval: unknown): StreamCall["state"] {
  if (isObject(approval) && approval.approved !== true) return "held";
  if (state === "input-streaming") return "writing";
  return String(state).startsWith("output-") ? "answered" : "running";
}

/** The calls since the user last spoke. */
class Turn {
  readonly calls: StreamCall[] = [];
  readonly #byId = new Map<unknown, StreamCall>();
  readonly #answered: StreamCall[] = [];

  read({ id: messageId, role, parts, toolCalls, toolCallId, activityType, content }: StreamMessage): void {
    for (const { id, function: called } of listOf(toolCalls)) {
      this.#add(messageId, id, { name: called?.name, ...readArguments(called?.arguments) });
    }
    const answered = role === "tool" && this.#byId.get(toolCallId);
    if (answered) this.#answered.push(Object.assign(answered, { state: "answered" }));
    const event = role === "activity" && activityType === "mcp-apps" && readEvent(content);
    if (event) this.#attach(event, this.#callOf(event), messageId, "event");
    if (role === "assistant")
      listOf(parts).forEach((part, at) => this.#readPart(objectOf(part), messageId, at));
  }

  #readPart(
    { type, id, data, toolCallId, toolName, input, state, approval }: JsonObject,
    messageId: string,
    at: number,
  ): void {
    const event = type === "data-mcp-apps" && readEvent(data);
    if (event) return this.#attach(event, this.#byId.get(id), messageId, String(id ?? at));
    if (typeof toolCallId !== "string") return;
    this.#add(messageId, toolCallId, {
      name: String(toolName ?? String(type).replace(/^tool-/, "")),
      input: objectOf(input),
      state: stateOfPart(state, approval),
      isApproved: objectOf(approval).approved === true,
    });
  }

  /** In AG-UI an event names no call. It comes after its call's result, though not always directly. */
  #callOf({ input }: AppEvent): StreamCall | undefined {
    const fitting = this.#answered.filter(
      (call) => !call.event && sortedJson(call.input) === sortedJson(input),
    );
    // Of one step's calls, events come in the order of the results. An earlier step's may have failed.
    return fitting.find(({ messageId }) => messageId === fitting.at(-1)?.messageId) ?? this.#answered.at(-1);
  }

  #attach(event: AppEvent, call: StreamCall | undefined, messageId: string, id: string): void {
    if (call && !call.event) call.event = event;
    else
      this.calls.push({
        key: `${messageId}:${id}:app`,
        messageId,
        input: event.input,
        state: "answered",
        event,
      });
  }

  #add(
    messageId: string,
    id: string,
    call: Pick<StreamCall, "name" | "input" | "state" | "isApproved">,
  ): void {
    const added = { key: `${messageId}:${id}`, messageId, ...call };
    this.calls.push(added);
    this.#byId.set(id, added);
  }
}

export function callsOf(messages: readonly StreamMessage[]): StreamCall[] {
  let turn = new Turn();
  const turns = [turn];
  for (const message of messages.filter(Boolean)) {
    if (message.role === "user") turns.push((turn = new Turn()));
    else turn.read(message);
  }
  return turns.flatMap((each) => each.calls.map((call) => ({ ...call, isPast: each !== turn })));
}

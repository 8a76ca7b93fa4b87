// MCP's tasks extension, on the official client.
//
// The core sees a task as rounds of one call: a round with no question while it works, and one with its
// questions when it asks. Each round's `requestState` names the task, so the tool is called only once.
import { sendCall } from "../../shared/adapter.js";
import { pause } from "../../shared/pause.js";
import { needsSignIn } from "../../shared/sign-in.js";
import type { AnsweringCall, JsonObject, RequestOptions, ToolResult } from "../../shared/types/mcp.js";

export interface Task {
  taskId: string;
  status: string;
  statusMessage?: unknown;
  pollIntervalMs?: unknown;
  inputRequests?: JsonObject;
  result?: ToolResult;
  error?: { code?: number; message?: string; data?: unknown };
}

export interface TaskClient {
  _capabilities?: object;
  getServerCapabilities(): { extensions?: JsonObject } | undefined;
  acceptResultType(method: string, type: string): unknown;
  request(request: object, schema: object, options: RequestOptions): Promise<unknown>;
  /** What `callTool` does around its request: headers from arguments, and the check of `outputSchema`. */
  _callToolSteps?(
    params: object,
    options: RequestOptions,
    send: (options: RequestOptions) => Promise<unknown>,
  ): Promise<{ result: ToolResult; validateOutput(result: ToolResult): void }>;
}

/** What a round's `requestState` holds. A server may list a question for a while after its answer. */
type Following = { taskId: string; answered: string[] };

const CAPABILITIES = "io.modelcontextprotocol/clientCapabilities";
const TASKS = "io.modelcontextprotocol/tasks";
const PREFIX = "casement/task/";
const MOST_FAILED_POLLS = 5;
const CANCEL_MS = 5000;
/** The client has checked the result's envelope, and the core reads the rest as untrusted. */
const AS_IT_IS = {
  "~standard": { version: 1, vendor: "casement", validate: (value: unknown) => ({ value }) },
};

/** It goes into the call's record, which must stay small. */
export const isTaskId = (id: unknown): id is string =>
  typeof id === "string" && id !== "" && id.length <= 1024;

/** Each request declares its own capabilities. */
function declaring(client: TaskClient, meta: JsonObject | undefined): JsonObject {
  const declared: { extensions?: object } = Object(meta?.[CAPABILITIES] ?? client._capabilities);
  return { ...meta, [CAPABILITIES]: { ...declared, extensions: { ...declared.extensions, [TASKS]: {} } } };
}

function send(client: TaskClient, method: string, params: object, signal?: AbortSignal): Promise<unknown> {
  const request = { method, params: { ...params, _meta: declaring(client, undefined) } };
  return client.request(request, AS_IT_IS, { signal });
}

export const getTask = (client: TaskClient, taskId: string, signal?: AbortSignal): Promise<Task> =>
  send(client, "tasks/get", { taskId }, signal) as Promise<Task>;

export const cancelTask = (client: TaskClient, taskId: string): Promise<unknown> =>
  send(client, "tasks/cancel", { taskId }, AbortSignal.timeout(CANCEL_MS));

/** The server's wish, but often enough that a call's deadline sees progress. */
export const pollMsOf = ({ pollIntervalMs }: Partial<Task>): number =>
  Math.min(Math.max(Number(pollIntervalMs) || 1000, 250), 30_000);

export const messageOf = ({ statusMessage }: Task): string | undefined =>
  typeof statusMessage === "string" ? statusMessage.slice(0, 500) : undefined;

/** The server has answered that it knows no such task, so asking again is of no use. */
export const isGone = (error: unknown): boolean => [-32601, -32602].includes(Object(error).code);

const failure = (text: string): ToolResult => ({ isError: true, content: [{ type: "text", text }] });

function roundOf(client: TaskClient, following: Following, inputRequests: JsonObject = {}): ToolResult {
  return {
    resultType: "input_required",
    inputRequests,
    requestState: PREFIX + JSON.stringify(following),
    taskId: following.taskId,
    withdraw: () => void cancelTask(client, following.taskId).catch(() => {}),
  };
}

/** Polls until the task ends or asks. */
async function follow(
  client: TaskClient,
  following: Following,
  options: RequestOptions,
): Promise<ToolResult> {
  const { signal, onprogress } = options;
  for (let polls = 1, failures = 0; ; polls++) {
    let task: Task;
    try {
      task = await getTask(client, following.taskId, signal);
      failures = 0;
    } catch (error) {
      if (isGone(error)) return failure("The server no longer knows the call's task. It may have run.");
      if (needsSignIn(error) || ++failures > MOST_FAILED_POLLS) throw error;
      await pause(250 * 2 ** failures, signal);
      continue;
    }
    if (task.status === "completed") return { content: [], ...task.result };
    if (task.status === "cancelled")
      return failure("The call's task was cancelled. Part of it may have run.");
    if (task.status === "failed")
      return failure(`The call's task failed: ${task.error?.message ?? "no reason"}`);
    const asked = Object.entries(task.inputRequests ?? {}).filter(
      ([key]) => !following.answered.includes(key),
    );
    if (asked.length > 0) return roundOf(client, following, Object.fromEntries(asked));
    onprogress?.({ progress: polls, message: messageOf(task) });
    await pause(pollMsOf(task), signal);
  }
}

async function goOn(client: TaskClient, params: AnsweringCall, options: RequestOptions): Promise<ToolResult> {
  const { requestState = "", inputResponses } = params;
  const following: Following = JSON.parse(requestState.slice(PREFIX.length));
  const { taskId, answered } = following;
  try {
    if (!inputResponses) return await follow(client, following, options);
    await send(client, "tasks/update", { taskId, inputResponses }, options.signal);
    return roundOf(client, { taskId, answered: [...answered, ...Object.keys(inputResponses)] });
  } catch (error) {
    // Nobody will come for its result, unless the user signs in again.
    if (!needsSignIn(error)) await cancelTask(client, taskId).catch(() => {});
    throw error;
  }
}

/** Sends a call that may become a task, or goes on with the task that its `requestState` names. */
export async function sendTakingTasks(
  client: TaskClient,
  params: AnsweringCall,
  options: RequestOptions,
): Promise<ToolResult> {
  if (!client._callToolSteps || !client.getServerCapabilities()?.extensions?.[TASKS])
    return sendCall(client, params, options);
  client.acceptResultType("tools/call", "task");
  const request = { method: "tools/call", params: { ...params, _meta: declaring(client, params._meta) } };
  const { result, validateOutput } = await client._callToolSteps(params, options, (sendOptions) =>
    params.requestState?.startsWith(PREFIX)
      ? goOn(client, params, options)
      : client.request(request, AS_IT_IS, sendOptions),
  );
  const { resultType, taskId } = result;
  if (resultType === "input_required") return result;
  if (resultType === "task") {
    if (!isTaskId(taskId)) return failure("The call became a task with no usable id. It may have run.");
    return roundOf(client, { taskId, answered: [] });
  }
  const { resultType: _complete, ...whole } = result;
  validateOutput(whole);
  return { content: [], ...whole };
}

// WebMCP's `document.modelContext`, which browsers lack or refuse to such a frame. A widget that
// declares tools in its handshake serves these too, as the official SDK does. For any other, the
// guard answers the host. Either way the host judges them as it does all of a widget's tools.
import { send, tell } from "./channel.js";

/** @type {Map<string, any>} */
const tools = new Map();
/** By the id of the host's request. @type {Map<unknown, AbortController>} */
const running = new Map();
const modelContext = new EventTarget();
let widgetServes = false;

const guardServes = () => !widgetServes && tools.size > 0;

function changed() {
  modelContext.dispatchEvent(new Event("toolchange"));
  if (!widgetServes) tell("casement/tools");
}

/** @type {(name: string) => void} */
function unregisterTool(name) {
  if (tools.delete(name)) changed();
}

/** @type {(tool: any, options?: { signal?: AbortSignal }) => Promise<void>} */
async function registerTool(tool, { signal } = {}) {
  const { name, execute } = tool;
  if (typeof name !== "string" || !name || typeof execute !== "function")
    throw new TypeError("A tool needs a name and an execute function.");
  if (tools.has(name)) throw new DOMException(`There is already a tool named ${name}.`, "InvalidStateError");
  signal?.throwIfAborted();
  tools.set(name, tool);
  signal?.addEventListener("abort", () => tools.get(name) === tool && unregisterTool(name));
  changed();
}

const listTools = () =>
  [...tools.values()].map(({ name, title, description, inputSchema = { type: "object" }, annotations }) => ({
    name,
    title,
    description,
    inputSchema,
    annotations,
  }));

/** @type {(name: string, input?: object, signal?: AbortSignal) => Promise<any>} */
async function run(name, input = {}, signal = new AbortController().signal) {
  if (!tools.has(name)) throw new Error(`There is no tool named ${name}.`);
  return tools.get(name).execute(input, { signal });
}

/** A tool may return any value. @type {(value: any) => object} */
function asResult(value) {
  if (Array.isArray(value?.content)) return value;
  const text = typeof value === "string" ? value : JSON.stringify(value ?? null);
  return {
    content: [{ type: "text", text }],
    structuredContent: text[0] === "{" && value !== text ? value : undefined,
  };
}

/** @type {(id: unknown, params: any) => Promise<void>} */
async function answerCall(id, params) {
  const stop = new AbortController();
  running.set(id, stop);
  const result = await run(params.name, params.arguments, stop.signal)
    .then(asResult)
    .catch((error) => ({ ...asResult(String(error?.message ?? error)), isError: true }));
  running.delete(id);
  if (!stop.signal.aborted) send({ jsonrpc: "2.0", id, result });
}

/** Sees each message of the widget's before the host does. @type {(message: any) => void} */
export function followHandshake(message) {
  if (/^(ui\/)?initialize$/.test(message?.method)) widgetServes = !!message.params?.appCapabilities?.tools;
  // A handshake starts the host's knowledge anew.
  else if (String(message?.method).endsWith("notifications/initialized") && guardServes())
    tell("casement/tools");
}

/** Gives whether the guard answers this message of the host's. @type {(message: any) => boolean} */
export function servesTools({ id, method, params }) {
  if (method === "notifications/cancelled") running.get(params?.requestId)?.abort();
  if (widgetServes) return false;
  if (method === "tools/list") send({ jsonrpc: "2.0", id, result: { tools: listTools() } });
  else if (method === "tools/call") void answerCall(id, params);
  else return false;
  return true;
}

export function provideModelContext() {
  Object.assign(modelContext, {
    registerTool,
    unregisterTool,
    getTools: async () => listTools(),
    /** @type {(tool: { name: string }, input?: object, options?: { signal?: AbortSignal }) => Promise<string>} */
    executeTool: async ({ name }, input, options) => JSON.stringify(await run(name, input, options?.signal)),
  });
  // Earlier drafts have it on `navigator`.
  for (const owner of [document, navigator])
    Object.defineProperty(owner, "modelContext", { value: modelContext, configurable: true, writable: true });
}

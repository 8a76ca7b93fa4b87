// The little of an MCP App's client that Casement's own frame scripts need.
import type { JsonObject } from "../shared/types/mcp.js";

const OUR_ID = "casement-";

interface Message {
  id?: string | number;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: { code: number; message: string };
}

const waiting = new Map<string, (reply: Message) => void>();
let requests = 0;
/** Once an SDK `App` has connected in this document, the host's requests are its to answer. */
export let hasApp = false;

// The guard has put the private port in `parent`.
const host = parent;
const post = (message: Message): void => host.postMessage({ jsonrpc: "2.0", ...message }, "*");
let onNotification: (method: string, params: JsonObject) => void;

export const notify = (method: string, params: JsonObject = {}): void => post({ method, params });

export function request(method: string, params: JsonObject): Promise<JsonObject> {
  const id = OUR_ID + requests++;
  return new Promise((resolve, reject) => {
    post({ id, method, params });
    waiting.set(id, ({ result = {}, error }) =>
      error ? reject(Object.assign(new Error(error.message), { code: error.code })) : resolve(result),
    );
  });
}

function receive(event: MessageEvent<Message>): void {
  if (event.source !== host) return;
  const { id, method, params = {}, result } = event.data;
  if (String(method ?? id).startsWith("casement")) event.stopImmediatePropagation();
  if (method === undefined) {
    const settle = waiting.get(String(id));
    waiting.delete(String(id));
    if (settle) settle(event.data);
    else if (result?.hostInfo) hasApp = true;
  } else if (id === undefined) {
    onNotification(method, params);
  } else if (!hasApp) {
    const isKnown = method === "ping" || method === "ui/resource-teardown";
    post(isKnown ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
  }
}

/** Call before any widget code, so that an `App` never sees replies that it did not ask for. */
export function listen(listener: typeof onNotification): void {
  onNotification = listener;
  listenAgain();
}

/** After `document.open`, which erases every listener. */
export const listenAgain = (): void => addEventListener("message", receive);

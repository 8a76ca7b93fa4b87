// The one form in which the core takes an MCP client, of either SDK generation or hand-made.
import { safely } from "./json.js";

/** @import { RequestOptions } from "./types/mcp.js" */
/** @typedef {(notification: { method: string, params?: unknown }) => void} Listener */

/**
 * @typedef {object} Adapter
 * @property {(method: string, params: object, options: RequestOptions & { send?(client: any): unknown }) => Promise<any>} request
 *   `send` is for a method that the client has no function for.
 * @property {() => Offers} offers What the server can be asked for. A member that is there means yes.
 * @property {(listener: Listener) => (() => void) | undefined} subscribe Gives the way to stop.
 */

/** @typedef {Record<string, { listChanged?: boolean } | undefined>} Offers */

/** @type {Record<string, string>} */
const METHODS = {
  "tools/list": "listTools",
  "tools/call": "callTool",
  "resources/read": "readResource",
  "resources/list": "listResources",
  "resources/templates/list": "listResourceTemplates",
  "prompts/list": "listPrompts",
};

/** @type {(client: any) => boolean} */
export const isOfficial = (client) => !!client.assertCapabilityForMethod;

/** @type {(client: any) => boolean} */
const is1x = (client) => isOfficial(client) && !client.getProtocolEra;

/**
 * Tells the core that no notification will say when this answer is out of date.
 * @type {<Answer extends object>(answer: Answer) => Answer}
 */
export const shortLived = (answer) => ({ ...answer, "casement/shortLived": true });

/**
 * A server over HTTP that keeps no session has nobody to notify, and a deploy of it ends nothing.
 * @type {(client: any) => boolean}
 */
const isUntold = ({ transport }) => !!transport?.terminateSession && !transport.sessionId;

/**
 * The 1.x SDK takes a schema before the options. It also holds an error result to the tool's
 * `outputSchema` and throws, so this schema keeps the result to give in place of that.
 * @type {(client: any, params: object, options: RequestOptions) => Promise<any>}
 */
export async function sendCall(client, params, options) {
  if (!is1x(client)) return client.callTool(params, options);
  /** @type {Record<string, unknown> | undefined} */
  let result;
  const parse = (/** @type {object} */ data) => (result = { content: [], ...data });
  const safeParse = (/** @type {object} */ data) => ({ success: true, data: parse(data) });
  try {
    return await client.callTool(params, { parse, safeParse }, options);
  } catch (error) {
    if (result?.isError) return result;
    throw error;
  }
}

/**
 * Gives nothing for what is no client. `call` takes the place of `sendCall`.
 * @type {(client: any, call?: (client: any, params: any, options: RequestOptions) => Promise<any>) => Adapter | undefined}
 */
export function adapt(client, call = sendCall) {
  if (!isClient(client)) return undefined;
  return {
    async request(method, params, options) {
      if (method === "tools/call") return call(client, params, options);
      if (options.send) return options.send(client);
      const send = client[METHODS[method] ?? ""];
      if (typeof send !== "function") throw { code: -32601, message: "Method not found" };
      const answer = await send.call(client, params, options);
      return isUntold(client) ? shortLived(answer) : answer;
    },
    offers: () => declaredBy(client) ?? { tools: {}, resources: {}, prompts: client.listPrompts && {} },
    subscribe: (listener) => client.subscribe?.(listener),
  };
}

/** @type {(client: any) => boolean} */
const isClient = (client) =>
  ["listTools", "readResource", "callTool"].every((name) => typeof safely(() => client[name]) === "function");

/** @type {(client: any) => Offers | undefined} */
function declaredBy(client) {
  const declared = safely(() => client.getServerCapabilities?.());
  return typeof declared === "object" ? declared : undefined;
}

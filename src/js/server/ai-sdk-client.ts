import { shortLived } from "../shared/adapter.js";
import type { PlainClient, RequestOptions } from "../shared/types/mcp.js";
import type { AiSdkClient } from "./types.js";

export const isAiSdkClient = (client: unknown): client is AiSdkClient =>
  typeof (client as AiSdkClient | undefined)?.toolsFromDefinitions === "function";

/** That client takes one object where the official one takes parameters and options. */
export function fromAiSdk(client: AiSdkClient): PlainClient & { close(): unknown } {
  const send = async (method: string, members: object, { signal, timeout }: RequestOptions = {}) => {
    try {
      return await Reflect.get(client, method).call(client, { ...members, options: { signal, timeout } });
    } catch (error) {
      const { statusCode: status, code, message } = Object(error);
      if (status === undefined || code === -32601) throw error;
      throw Object.assign(new Error(message, { cause: error }), { status });
    }
  };
  // It passes on no notification.
  const list = (method: string) => (params?: object, options?: RequestOptions) =>
    send(method, { params }, options).then(shortLived);
  return {
    listTools: list("listTools"),
    listResources: list("listResources"),
    listResourceTemplates: async (_, options) => {
      // It cannot send a cursor, so passing one on would give the first page for ever.
      const { nextCursor: _next, ...page } = await send("listResourceTemplates", {}, options);
      return page;
    },
    close: () => Reflect.get(client, "close").call(client),
    listPrompts: list("listPrompts" in client ? "listPrompts" : "experimental_listPrompts"),
    readResource: ({ uri }, options) => send("readResource", { uri }, options).then(shortLived),
    callTool: (call, options) => send("callTool", { name: call.name, arguments: call.arguments }, options),
  };
}

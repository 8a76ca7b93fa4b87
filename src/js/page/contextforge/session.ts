import type { RequestOptions } from "../../shared/types/mcp.js";
import { RpcError, failure, isSessionLost } from "./errors.js";
import { type Gateway, randomId } from "./gateway.js";

const UI = "io.modelcontextprotocol/ui";

type Initialized = { capabilities?: { extensions?: { [UI]?: { bridge?: { methods?: string[] } } } } };

/** The MCP session. It uses `/rpc`, since `/servers/<id>/mcp` drops a result's `_meta`. */
export interface Session {
  initialize(): Promise<void>;
  bridges(method: string): boolean;
  request<Result>(method: string, params: object, options?: RequestOptions): Promise<Result>;
  /** Runs `attempt`, and once more on a fresh session if the gateway had lost this one. */
  recovering<Value>(attempt: () => Promise<Value>): Promise<Value>;
}

export function createSession(gateway: Gateway): Session {
  let bridged: string[] = [];
  let initializing: Promise<void> | undefined;

  function send<Result>(method: string, params: object, options: RequestOptions = {}, id = randomId()) {
    const message = { id, method, params: { ...params, server_id: gateway.serverId } };
    const start = () => gateway.rpc<Result>("/rpc", message, options);
    // A lane for each method keeps a widget's reads from holding up the model's calls.
    return gateway.mcpQueue.run({ lane: method, start, signal: options.signal });
  }

  async function handshake(): Promise<void> {
    const { capabilities } = await send<Initialized>("initialize", {
      session_id: gateway.sessionId,
      protocolVersion: "2025-06-18",
      capabilities: { extensions: { [UI]: { mimeTypes: ["text/html;profile=mcp-app"] } } },
      clientInfo: { name: "casement", version: "1" },
    });
    const apps = capabilities?.extensions?.[UI];
    if (!apps) throw failure("gateway-apps-disabled");
    bridged = apps.bridge?.methods ?? [];
  }

  const initialize = () => (initializing ??= handshake().finally(() => (initializing = undefined)));

  const recovering: Session["recovering"] = (attempt) =>
    attempt().catch(async (error) => {
      if (!isSessionLost(error)) throw error;
      await initialize();
      return attempt();
    });

  async function request<Result>(method: string, params: object, options?: RequestOptions): Promise<Result> {
    options?.signal?.throwIfAborted();
    const requestId = randomId();
    try {
      return await recovering(() => send<Result>(method, params, options, requestId));
    } catch (error) {
      // The gateway runs on after a dropped connection. If this is lost too, the tool just finishes.
      if (method === "tools/call" && options?.signal?.aborted)
        send("notifications/cancelled", { requestId }).catch(() => {});
      const isMissing =
        method === "resources/read" &&
        error instanceof RpcError &&
        error.message.startsWith("Resource not found");
      throw isMissing ? failure("resource-invalid") : error;
    }
  }

  return { initialize, bridges: (method) => bridged.includes(method), request, recovering };
}

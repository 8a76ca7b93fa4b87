import type { Caller, RequestOptions, ToolCall, ToolResult } from "../../shared/types/mcp.js";
import { RpcError, failure, isSessionLost } from "./errors.js";
import type { Answer, Gateway } from "./gateway.js";
import type { Session } from "./session.js";

interface AppSession {
  path: Promise<string>;
  /** In `Date.now()` time, which runs on while a computer sleeps. */
  renewAt: number;
}

type WidgetCall = (
  call: ToolCall,
  caller: Exclude<Caller, "model">,
  options: RequestOptions,
) => Promise<ToolResult>;

/** Sends widgets' calls through AppBridge sessions, one for each resource. */
export function createBridge(gateway: Gateway, session: Session): WidgetCall {
  const appSessions = new Map<string, AppSession>();
  // The gateway counts preflights too, and a new session has two new URLs.
  const openingCost = gateway.isCrossOrigin ? 4 : 2;

  function current(resourceUri: string): AppSession | undefined {
    const appSession = appSessions.get(resourceUri);
    return appSession && Date.now() < appSession.renewAt ? appSession : undefined;
  }

  function open(resourceUri: string): AppSession {
    const create = async () => {
      const answer = await gateway.post("/appbridge/sessions", { resourceUri, serverId: gateway.serverId });
      const { appSessionId } = answer.body;
      if (typeof appSessionId !== "string") throw failure("gateway-failed", "It has no appSessionId.");
      appSession.renewAt = Date.now() + usableMs(answer);
      return `/appbridge/sessions/${encodeURIComponent(appSessionId)}/rpc`;
    };
    const appSession = { path: create(), renewAt: Infinity };
    appSession.path.catch(() => (appSession.renewAt = 0));
    appSessions.set(resourceUri, appSession);
    return appSession;
  }

  return (params, { widgetId, resourceUri }, options) => {
    // The session is chosen when the call's turn comes, so that it cannot expire in the queue.
    const cost = () => (current(resourceUri) ? 1 : openingCost);
    async function start(): Promise<ToolResult> {
      const appSession = current(resourceUri) ?? open(resourceUri);
      try {
        return await gateway.rpc(await appSession.path, { method: "tools/call", params }, options);
      } catch (error) {
        if (isSessionLost(error)) appSession.renewAt = 0;
        throw error;
      }
    }
    return session.recovering(async () => {
      if (!session.bridges("tools/call"))
        throw new RpcError(-32601, "The gateway does not bridge tools/call.");
      return gateway.bridgeQueue.run({ lane: widgetId, cost, start, signal: options.signal });
    });
  };
}

/** How long a new session can be used, less a margin for the last call to arrive. */
function usableMs({ body, headers }: Answer): number {
  // The gateway writes UTC with no offset, which `Date.parse` would read as local time.
  const expiresAt = Date.parse(String(body.expiresAt).replace(/(T[\d:.]+)$/, "$1Z"));
  // The Date header is coarse, so it counts only where this computer's clock is plainly wrong.
  const gatewayNow = Date.parse(headers.get("date") ?? "");
  const lifetime = expiresAt - (Math.abs(gatewayNow - Date.now()) > 5000 ? gatewayNow + 2000 : Date.now());
  // With no lifetime to go by, the session is used until the gateway refuses it.
  return lifetime > 0 ? lifetime - Math.min(lifetime / 3, 30_000) : Infinity;
}

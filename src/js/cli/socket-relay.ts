import { parseJSONRPCMessage } from "@modelcontextprotocol/client";
import type { WebSocket } from "ws";
import type { Ending } from "./dev-config.js";
import { describe, type Upstream } from "./upstream.js";

/**
 * Joins a page to a server until either goes, and resolves when both have. A WebSocket carries any
 * number of calls, where a browser would open only six HTTP connections. The server starts after `itsTurn`.
 */
export async function relaySocket(
  page: WebSocket,
  server: Upstream,
  itsTurn: Promise<unknown>,
): Promise<void> {
  const pageLeft = new Promise((resolve) => page.once("close", resolve));
  let handshakeId: unknown;

  function end(ending: Ending): void {
    page.send(JSON.stringify({ ending }));
    page.close();
  }
  const fail = (error: unknown): void =>
    end({ reason: `The server could not be reached: ${describe(error)}` });

  server.onclose = () => end(server.ending ?? { reason: "The server closed the connection." });
  server.onmessage = (message) => {
    if ("result" in message && message.id === handshakeId) {
      server.setProtocolVersion?.(String(message.result.protocolVersion));
      if (server.isSessionless) page.send(JSON.stringify({ isSessionless: true }));
    }
    page.send(JSON.stringify(message));
  };
  const started = itsTurn.then(() => server.start());
  started.catch(fail);

  async function pass(text: string): Promise<void> {
    const message = parseJSONRPCMessage(JSON.parse(text));
    if ("id" in message && "method" in message && message.method === "initialize") handshakeId = message.id;
    await started;
    await server.send(message);
  }
  page.on("message", (data) => pass(String(data)).catch(fail));

  await pageLeft;
  await started.catch(() => {});
  await server.close();
}

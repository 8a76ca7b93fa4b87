import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";

export interface Relay {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

/** Offers an MCP server to a browser over Streamable HTTP. Each session gets its own connection. */
export function createRelay(connect: () => Transport): Relay {
  const sessions = new Map<string, StreamableHTTPServerTransport>();

  function open(): StreamableHTTPServerTransport {
    const browser = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      async onsessioninitialized(id) {
        const server = connect();
        sessions.set(id, browser);
        // A send fails only when the other side has gone, which its `onclose` deals with.
        browser.onmessage = (message) => void server.send(message).catch(() => browser.close());
        server.onmessage = (message) => void browser.send(message).catch(() => {});
        browser.onclose = () => void (sessions.delete(id) && server.close());
        server.onclose = () => void browser.close();
        await server.start();
      },
    });
    return browser;
  }

  return {
    async handle(request, response) {
      const id = request.headers["mcp-session-id"];
      const session = typeof id === "string" ? sessions.get(id) : open();
      if (session) await session.handleRequest(request, response);
      else response.writeHead(404).end();
    },
    async close() {
      await Promise.all([...sessions.values()].map((session) => session.close()));
    },
  };
}

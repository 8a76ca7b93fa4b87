// Offers a stdio server to a browser's own client.
import { randomUUID } from "node:crypto";
import { NodeStreamableHTTPServerTransport as SessionTransport } from "@modelcontextprotocol/node";

const MESSAGE_BYTES = 64 * 1024 * 1024;

/** Passes messages both ways. Every request gets an answer, even if the server never gives one. */
async function join(browser, server) {
  const pending = new Map();
  let startFailure;

  // A send to the browser fails only when it has gone, which ends the session anyway.
  const fail = async (id, message) => {
    if (!pending.delete(id)) return;
    await browser.send({ jsonrpc: "2.0", id, error: { code: -32000, message } }).catch(() => {});
  };

  browser.onmessage = (message) => {
    const request = "method" in message && "id" in message ? message : undefined;
    if (request) pending.set(request.id, request);
    if ("method" in message && message.method === "notifications/cancelled") {
      // No answer will end this stream, and a browser opens only six connections to one origin.
      const id = message.params?.requestId;
      if (pending.delete(id)) browser.closeSSEStream(id);
    }
    // A write to a command that never started would wait for ever.
    (startFailure ? Promise.reject(startFailure) : server.send(message)).catch(async (error) => {
      if (!request) return;
      await fail(request.id, `The server could not be reached: ${error}`);
      if (request.method === "initialize") await browser.close();
    });
  };

  server.onmessage = (message) => {
    let relatedRequestId;
    if (!("method" in message) && message.id !== undefined) {
      if (pending.get(message.id)?.method === "initialize" && "result" in message) {
        server.setProtocolVersion?.(String(message.result.protocolVersion));
      }
      pending.delete(message.id);
    } else if ("method" in message && message.method === "notifications/progress") {
      // On its request's own stream, progress cannot be overtaken by the result.
      const token = message.params?.progressToken;
      relatedRequestId = [...pending.values()].find(
        ({ params }) => params?._meta?.progressToken === token,
      )?.id;
    }
    browser.send(message, { relatedRequestId }).catch(() => {});
  };

  try {
    await server.start();
    server.onclose = async () => {
      const message = "The server stopped before it answered.";
      await Promise.all([...pending.keys()].map((id) => fail(id, message)));
      await browser.close();
    };
  } catch (error) {
    startFailure = error;
  }
}

/** Offers an MCP server over Streamable HTTP. Each session gets its own connection. */
export function createRelay(connect) {
  const sessions = new Map();
  const closing = new Set();

  function open() {
    const browser = new SessionTransport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize: MESSAGE_BYTES,
      async onsessioninitialized(id) {
        const server = connect();
        sessions.set(id, browser);
        browser.onclose = () => {
          if (!sessions.delete(id)) return;
          const closed = server.close().finally(() => closing.delete(closed));
          closing.add(closed);
        };
        await join(browser, server);
      },
    });
    return browser;
  }

  return {
    async handle(request, response) {
      const id = request.headers["mcp-session-id"];
      const session = typeof id === "string" ? sessions.get(id) : open();
      if (!session) return void response.writeHead(404).end("The connection to the server has ended.");
      if (request.method === "GET") {
        // A page holds this stream for as long as it lives, so a closed tab leaves no process behind.
        response.once("close", () => response.statusCode === 200 && session.close());
      }
      await session.handleRequest(request, response);
    },
    async close() {
      await Promise.all([...sessions.values()].map((session) => session.close()));
      await Promise.all(closing);
    },
  };
}

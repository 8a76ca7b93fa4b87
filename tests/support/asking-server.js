// A server on the TypeScript SDK whose tools ask the user, in both protocol eras at one address.
import { EventEmitter } from "node:events";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  inputRequired,
  inputResponse,
  isLegacyRequest,
  McpServer,
  UrlElicitationRequiredError,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { text } from "./account-server.js";
import { serve } from "./servers.js";

export const ERAS = ["legacy", "modern"];
export const STATE = "planted-in-state";
const URI = "ui://files/list";
const requestedSchema = {
  type: "object",
  properties: { reason: { type: "string", title: "Reason" } },
  required: ["reason"],
};

function sdkServer(state) {
  const server = new McpServer({ name: "files", version: "1" });
  const inputSchema = z.object({ folder: z.string(), times: z.number().optional() });
  const remove = ({ folder, times = 1 }, { mcpReq }) => {
    const answer = inputResponse(mcpReq.inputResponses, "sure");
    const asked = Number(mcpReq.requestState()?.slice(STATE.length) ?? 0);
    if (answer.kind === "missing" || (answer.action === "accept" && asked < times)) {
      const sure = inputRequired.elicit({ message: `Delete ${folder}?`, requestedSchema });
      return inputRequired({ inputRequests: { sure }, requestState: `${STATE}${asked + 1}` });
    }
    state.outcomes.push([folder, answer.action, answer.content?.reason].filter(Boolean).join(" "));
    return text(answer.action === "accept" ? `Deleted ${folder}` : `Kept ${folder}: ${answer.action}`);
  };
  server.registerTool("delete", { title: "Delete files", inputSchema }, remove);
  server.registerTool("purge", { inputSchema, _meta: { ui: { visibility: ["model"] } } }, remove);
  server.registerTool("show", { _meta: { ui: { resourceUri: URI } } }, () => text("Shown"));
  server.registerTool(
    "slow",
    {},
    () => new Promise((end) => state.gate.once("slow", () => end(text("Slow")))),
  );
  server.registerTool("told", {}, ({ mcpReq }) => {
    const told =
      mcpReq.envelope?.["io.modelcontextprotocol/clientCapabilities"] ??
      server.server.getClientCapabilities();
    return text(Object.keys(told.elicitation ?? {}).join());
  });
  server.registerTool("pay", {}, () => {
    if (state.hasPaid) return text("Paid");
    throw new UrlElicitationRequiredError([
      { mode: "url", message: "Pay", url: "https://pay.example/", elicitationId: "1" },
    ]);
  });
  const mimeType = "text/html;profile=mcp-app";
  server.registerResource("list", URI, { mimeType }, () => ({
    contents: [{ uri: URI, mimeType, text: state.html }],
  }));
  return server;
}

/** `outcomes` records each answer that a tool acted on. With `older` as "stateless", it is the SDK's handler as it comes. */
export async function askingServer(html = "<p>Files", older = "sessions") {
  const state = { html, outcomes: [], gate: new EventEmitter() };
  const modern = createMcpHandler(() => sdkServer(state), older === "stateless" ? {} : { legacy: "reject" });
  const sessions = new Map();
  async function legacy(request) {
    const known = sessions.get(request.headers.get("mcp-session-id"));
    if (known) return known.handleRequest(request);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await sdkServer(state).connect(transport);
    return transport.handleRequest(request);
  }
  const listener = toNodeHandler({
    fetch: async (request) =>
      older === "sessions" && (await isLegacyRequest(request)) ? legacy(request) : modern.fetch(request),
  });
  const handle = (request, response) => listener(request, response);
  const { origin, close } = await serve(handle);
  const connect =
    (era) =>
    async ({ capabilities }) => {
      const versionNegotiation = { mode: era === "modern" ? "auto" : "legacy" };
      const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation });
      await client.connect(new StreamableHTTPClientTransport(new URL(origin)));
      return client;
    };
  const closeAll = () => (close(), Promise.all([modern, ...sessions.values()].map((one) => one.close())));
  return Object.assign(state, { origin, handle, connect, close: closeAll });
}

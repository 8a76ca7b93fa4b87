// One user's MCP server on the real SDK. It holds secrets that only that user's widget may see.
import { EventEmitter } from "node:events";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { NodeStreamableHTTPServerTransport } from "@modelcontextprotocol/node";
import { ProtocolError, Server } from "@modelcontextprotocol/server";
import { clientCapabilities } from "casement";
import { serve } from "./servers.js";

export const WIDGET = "ui://account/card";
export const SECRETS = { meta: "planted-in-meta", block: "planted-in-block", appOnly: "planted-app-only" };
export const tool = (name, ui, more) => ({
  name,
  inputSchema: { type: "object" },
  ...(ui && { _meta: { ui } }),
  ...more,
});
export const text = (text) => ({ content: [{ type: "text", text }] });

/** Tests change it freely. `calls`, `reads` and `aborted` record what arrived. */
export function account(user = "ada") {
  return {
    user,
    tools: [
      tool("card", { resourceUri: WIDGET }),
      tool("echo"),
      tool("app-only", { visibility: ["app"] }, { annotations: { readOnlyHint: true } }),
      tool("model-only", { visibility: ["model"] }),
    ],
    html: `<p>The card of ${user}`,
    ui: undefined,
    /** Members that replace the resource's own, and results by tool name. */
    content: {},
    results: {},
    calls: [],
    reads: [],
    aborted: [],
    /** Emit a call's `hang` argument to let it finish. */
    gate: new EventEmitter(),
  };
}

function resultOf({ user, results }, { name, arguments: input = {} }) {
  if (input.result ?? results[name]) return input.result ?? results[name];
  if (name === "app-only") return text(`${SECRETS.appOnly} ${user}`);
  if (name !== "card") return text(`${name} for ${user}`);
  const block = { type: "text", text: `The card of ${user}`, _meta: { token: SECRETS.block } };
  return { content: [block], structuredContent: { balance: 12 }, _meta: { token: SECRETS.meta } };
}

export function sdkServer(state) {
  const capabilities = { tools: { listChanged: true }, resources: { listChanged: true } };
  const sdk = new Server({ name: "account", version: "1" }, { capabilities });
  sdk.setRequestHandler("tools/list", () => ({ tools: state.tools }));
  sdk.setRequestHandler("resources/list", () => ({
    resources: [WIDGET, "file:///notes.txt"].map((uri) => ({ uri, name: `of ${state.user}` })),
  }));
  sdk.setRequestHandler("resources/templates/list", ({ params: { cursor = "first" } = {} }) => ({
    resourceTemplates: [{ name: cursor, uriTemplate: `ui://account/${cursor}/{id}` }],
    ...(cursor === "first" && { nextCursor: "second" }),
  }));
  sdk.setRequestHandler("resources/read", ({ params: { uri } }) => {
    state.reads.push(uri);
    return {
      contents: [
        {
          uri,
          mimeType: "text/html;profile=mcp-app",
          text: state.html,
          _meta: { ui: state.ui },
          ...state.content,
        },
      ],
    };
  });
  sdk.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    state.calls.push(params.name);
    state.inputs?.push(params);
    const { steps = 0, hang, fail } = params.arguments ?? {};
    for (let progress = 1; progress <= steps; progress++) {
      const step = { progressToken: params._meta.progressToken, progress, total: steps };
      await mcpReq.notify({ method: "notifications/progress", params: step });
    }
    if (hang) {
      mcpReq.signal.addEventListener("abort", () => state.aborted.push(hang));
      await new Promise((resolve) => state.gate.once(hang, resolve));
    }
    if (fail) throw new ProtocolError(fail.code, fail.message, fail.data);
    return resultOf(state, params);
  });
  return sdk;
}

/** The official client, joined to the server in memory. */
export async function connect(state) {
  const [sdk, [near, far]] = [sdkServer(state), InMemoryTransport.createLinkedPair()];
  const client = new Client({ name: "test", version: "1" }, { capabilities: clientCapabilities });
  await Promise.all([sdk.connect(far), client.connect(near)]);
  return { sdk, client };
}

/** The server over HTTP, with no sessions. It answers `state.status` instead, if that is set. */
export function overHttp(state) {
  return serve(async (request, response) => {
    if (state.status)
      return response.writeHead(state.status).end(`No entry for ${request.headers.authorization}`);
    const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await sdkServer(state).connect(transport);
    response.on("close", () => transport.close());
    await transport.handleRequest(request, response);
  });
}

/** The server over HTTP, with sessions. `restart` forgets them and cuts what is open. It is silent while `state.hangs`. */
export async function withSessions(state) {
  const [sessions, open] = [new Map(), new Set()];
  async function handle(request, response) {
    open.add(response);
    response.on("close", () => open.delete(response));
    if (state.hangs) return;
    if (state.status) return response.writeHead(state.status).end();
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id))
      return response.writeHead(state.unknownSession ?? 404).end("No such session");
    if (id) return sessions.get(id).transport.handleRequest(request, response);
    const sdk = sdkServer(state);
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => sessions.set(id, { sdk, transport }),
    });
    await sdk.connect(transport);
    await transport.handleRequest(request, response);
  }
  const restart = () => {
    sessions.clear();
    for (const response of open) response.destroy();
  };
  return { ...(await serve(handle)), handle, sessions, restart };
}

// The MCP servers that the product offers, and how to connect to one.
import { createHash } from "node:crypto";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { mcpUi, openai } from "casement/dialects";
import { clientCapabilities, createServerHost } from "casement/server";
import type { ServerInfo } from "../shared.js";
import type { Connection } from "./connections.js";

export interface McpServer extends ServerInfo {
  transport(): Transport;
}

function example(id: string, name: string, npmName: string): McpServer {
  // Without --stdio these servers listen on every interface.
  const args = [`node_modules/@modelcontextprotocol/server-${npmName}/dist/index.js`, "--stdio"];
  const transport = () => new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" });
  return { id, name, isAdded: false, transport };
}

export const BUILT_IN = [
  example("scenes", "Three.js", "threejs"),
  example("monitor", "System monitor", "system-monitor"),
  example("cohorts", "Cohort heatmap", "cohort-heatmap"),
  example("clock", "Clock", "basic-vanillajs"),
];

/** Its id and name come from its address, since a server can call itself anything. */
export function addedServer(address: string): McpServer {
  const url = new URL(address);
  const id = `s${createHash("sha256").update(url.href).digest("hex").slice(0, 20)}`;
  return { id, name: url.host, isAdded: true, transport: () => new StreamableHTTPClientTransport(url) };
}

/** A real product gives the transport this user's own token. */
export async function connect({ id, name, transport }: McpServer, onLost: () => void): Promise<Connection> {
  const client = new Client({ name: "Example chat", version: "1.0.0" }, { capabilities: clientCapabilities });
  const host = await createServerHost({ client, server: { id, name }, dialects: [openai, mcpUi] });
  const close = () => host.close().then(() => client.close());
  client.fallbackNotificationHandler = async (notification) => host.notify(notification);
  client.onclose = onLost;
  await client.connect(transport(), { timeout: 30_000 }).catch(async (error) => {
    await close();
    throw error;
  });
  return { host, close };
}

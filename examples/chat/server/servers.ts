// The MCP servers that the product offers, and how to connect to one.
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { mcpUi, openai } from "casement/dialects";
import type { ServerOptions } from "casement/server";
import type { ServerInfo } from "../shared.js";
import { PdfClient } from "./pdf-client.js";

export interface McpServer extends ServerInfo {
  reach: Pick<ServerOptions, "connect" | "url" | "privateNetworks">;
}

function example(id: string, name: string, npmName: string, ...more: string[]): McpServer {
  // Without --stdio these servers listen on every interface.
  const args = [`node_modules/@modelcontextprotocol/server-${npmName}/dist/index.js`, "--stdio", ...more];
  const connect: ServerOptions["connect"] = async ({ capabilities }) => {
    const client = new (id === "pdf" ? PdfClient : Client)(
      { name: "Example chat", version: "1.0.0" },
      { capabilities },
    );
    const transport = new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" });
    await client.connect(transport, { timeout: 25_000 });
    return client;
  };
  return { id, name, isAdded: false, reach: { connect } };
}

const HANDBOOK = resolve("examples/chat/server/handbook.pdf");

export const BUILT_IN = [
  example("budget", "Budget", "budget-allocator"),
  example("pdf", "PDF viewer", "pdf", HANDBOOK),
  example("scenes", "Three.js", "threejs"),
  example("monitor", "System monitor", "system-monitor"),
  example("cohorts", "Cohort heatmap", "cohort-heatmap"),
  example("clock", "Clock", "basic-vanillajs"),
];

/** People try the example with servers on their own machine. A public product opens no private network. */
const LOOPBACK = ["127.0.0.0/8", "::1/128"];

/** Its id and name come from its address, since a server can call itself anything. */
export function addedServer(address: string): McpServer {
  const url = new URL(address);
  const id = `s${createHash("sha256").update(url.href).digest("hex").slice(0, 20)}`;
  // One host can have several servers. A query may hold a token, so it is shown only as a mark.
  const name = url.host + url.pathname.replace(/^\/$/, "") + (url.search && ` (${id.slice(1, 5)})`);
  return { id, name, isAdded: true, reach: { url: url.href, privateNetworks: LOOPBACK } };
}

export const optionsFor = ({ id, name, reach }: McpServer): ServerOptions => ({
  server: { id, name },
  dialects: [openai, mcpUi],
  ...reach,
});

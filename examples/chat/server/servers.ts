// The MCP servers that the product offers, and how to connect to one.
import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { Client, StreamableHTTPClientTransport, type Transport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { mcpUi, openai } from "casement/dialects";
import type { ServerOptions } from "casement/server";
import type { ServerInfo } from "../shared.js";
import { PdfClient } from "./pdf-client.js";

export interface McpServer extends ServerInfo {
  transport(): Transport;
}

function example(id: string, name: string, npmName: string, ...more: string[]): McpServer {
  // Without --stdio these servers listen on every interface.
  const args = [`node_modules/@modelcontextprotocol/server-${npmName}/dist/index.js`, "--stdio", ...more];
  const transport = () => new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" });
  return { id, name, isAdded: false, transport };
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

/** Its id and name come from its address, since a server can call itself anything. */
export function addedServer(address: string): McpServer {
  const url = new URL(address);
  const id = `s${createHash("sha256").update(url.href).digest("hex").slice(0, 20)}`;
  // One host can have several servers. A query may hold a token, so it is shown only as a mark.
  const name = url.host + url.pathname.replace(/^\/$/, "") + (url.search && ` (${id.slice(1, 5)})`);
  return { id, name, isAdded: true, transport: () => new StreamableHTTPClientTransport(url) };
}

/** A real product gives the transport this user's own token. */
export function optionsFor({ id, name, isAdded, transport }: McpServer): ServerOptions {
  return {
    server: { id, name },
    dialects: [openai, mcpUi],
    async connect({ capabilities }) {
      // On protocol 2026-07-28, a tool's question outlasts this connection. A server over stdio would be started twice to find out.
      const versionNegotiation = { mode: isAdded ? "auto" : "legacy" } as const;
      const client = new (id === "pdf" ? PdfClient : Client)(
        { name: "Example chat", version: "1.0.0" },
        { capabilities, versionNegotiation },
      );
      await client.connect(transport(), { timeout: 25_000 });
      return client;
    },
  };
}

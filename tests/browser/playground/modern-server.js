// A server that speaks only protocol 2026-07-28: over stdio, or over HTTP on PORT.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, fromJsonSchema, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const uri = "ui://modern/view";
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const region = { type: "string", "x-mcp-header": "Region" };
const seen = { cancelled: 0, grown: false };
let handler;

function create() {
  const server = new McpServer({ name: "Modern", version: "1" });
  const mimeType = "text/html;profile=mcp-app";
  server.registerResource("view", uri, {}, () => ({ contents: [{ uri, mimeType, text: "<p>A new era" }] }));
  server.registerTool("view", { _meta: { ui: { resourceUri: uri } } }, () => text("shown"));
  server.registerTool(
    "echo",
    { inputSchema: fromJsonSchema({ type: "object", properties: { region } }) },
    text,
  );
  server.registerTool("status", {}, () => text(seen));
  server.registerTool("hang", {}, async ({ mcpReq: { signal, notify, _meta } }) => {
    await notify({
      method: "notifications/progress",
      params: { progressToken: _meta.progressToken, progress: 7 },
    });
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    return text(seen.cancelled++);
  });
  const addLate = () => server.registerTool("late", {}, () => ({ content: [], isError: true }));
  if (seen.grown) addLate();
  server.registerTool("grow", {}, () => {
    addLate();
    seen.grown = true;
    handler?.notify.toolsChanged();
    return text("grown");
  });
  return server;
}

if (process.env.PORT) {
  handler = createMcpHandler(create, { legacy: "reject" });
  const http = createServer(toNodeHandler(handler));
  http.listen(Number(process.env.PORT), "127.0.0.1", () => console.log(http.address().port));
} else {
  serveStdio(create, { legacy: "reject" });
}

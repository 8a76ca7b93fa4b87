// A stdio MCP server for the playground's tests. ORIGINS names the stand-ins that its widgets declare.
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { bundleFile } from "../../support/bundle.js";

const { cdn, api, other } = JSON.parse(process.env.ORIGINS ?? "{}");
const MARKUP = `<img src=x onerror="window.injected=true">`;
const CSP = {
  "ui://probe/nothing": undefined,
  "ui://probe/declared": { connectDomains: [api], resourceDomains: [cdn] },
  "ui://probe/everything": {
    connectDomains: [api, other],
    resourceDomains: [cdn, other],
    frameDomains: [other],
  },
};

const tool = (name, ui, properties = {}) => ({
  name,
  description: `About ${name}`,
  inputSchema: { type: "object", properties },
  _meta: ui && { ui },
});
const tools = [
  ...Object.keys(CSP).map((resourceUri) => tool(resourceUri.split("/").pop(), { resourceUri })),
  tool(MARKUP, { resourceUri: "ui://probe/nothing" }, { [MARKUP]: { type: "string", description: MARKUP } }),
  tool("app_only", { visibility: ["app"] }),
  tool("echo", undefined, {
    text: { type: "string" },
    count: { type: "integer", default: 3 },
    flag: { type: "boolean" },
    size: { type: "string", enum: ["small", "large"] },
    optional: { anyOf: [{ type: "string" }, { type: "null" }] },
    list: { type: "array" },
  }),
  ...["status", "grow", "hang", "exit"].map((name) => tool(name)),
];

const capabilities = { tools: { listChanged: true }, resources: {} };
const server = new Server({ name: `Probe server`, version: "1" }, { capabilities });
const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
let reads = 0;

server.setRequestHandler(mcp.ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(mcp.ListResourcesRequestSchema, () => ({ resources: [] }));
server.setRequestHandler(mcp.ReadResourceRequestSchema, async ({ params: { uri } }) => {
  reads++;
  const script = await bundleFile("tests/browser/playground/probe-widget.js");
  const html = `<!doctype html><html lang="en"><title>Probe</title><p>Probe</p><script type="module">${script}</script>`;
  return {
    contents: [{ uri, mimeType: "text/html;profile=mcp-app", text: html, _meta: { ui: { csp: CSP[uri] } } }],
  };
});
server.setRequestHandler(mcp.CallToolRequestSchema, async ({ params }, { sendNotification }) => {
  if (params.name === "exit") process.exit(1);
  if (params.name === "status") return text({ reads, pid: process.pid, args: process.argv.slice(2) });
  if (params.name === "app_only") return text("app-only-secret");
  if (params.name === "grow") {
    tools.push(tool(`late_${tools.length}`));
    await server.sendToolListChanged();
  }
  if (params.name === "hang") {
    const progress = { progressToken: params._meta.progressToken, progress: 1, total: 2, message: "Halfway" };
    await sendNotification({ method: "notifications/progress", params: progress });
    await new Promise(() => {});
  }
  return { ...text(params.arguments), _meta: { "probe/capability": "meta-secret" } };
});
await server.connect(new StdioServerTransport());
process.stdin.on("end", () => process.exit());

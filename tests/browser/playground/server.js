// An MCP server for the playground's tests. ORIGINS names the stand-ins that its widgets declare.
// It speaks over stdio, or over HTTP on PORT. PIDS names a file that each process adds its id to.
import { randomUUID } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as pause } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as mcp from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { bundleFile } from "../../support/bundle.js";

const { PORT, PIDS, WIDGET_FILE, STATELESS } = process.env;
if (PIDS) appendFileSync(PIDS, `${process.pid}\n`);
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

const Tree = z.object({
  label: z.string(),
  get children() {
    return z.array(Tree).optional();
  },
});
const Sum = z.lazy(() => z.union([z.object({ left: Sum, right: Sum }), z.number()]));
const Drawing = z.object({
  shape: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("circle"), radius: z.number() }),
    z.object({ kind: z.literal("label"), text: z.string() }),
  ]),
  note: z.string().nullable(),
  limit: z.union([z.number(), z.string()]).optional(),
  tree: Tree.optional(),
  extra: z.record(z.string(), z.number()).optional(),
});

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
  { name: "draw", inputSchema: z.toJSONSchema(Drawing) },
  {
    name: "sum",
    inputSchema: z.toJSONSchema(
      z.object({
        sum: Sum,
        tags: z.array(z.enum(["a", "b"])).meta({ uniqueItems: true }),
        sizes: z.array(z.number()),
      }),
    ),
  },
  tool("order", undefined, {
    lines: {
      type: "array",
      items: {
        type: "object",
        properties: {
          count: { type: "integer", default: 1 },
          note: { anyOf: [{ type: "string" }, { type: "null" }], default: null },
          wrap: { type: "object", properties: { paper: { type: "string", default: "red" } } },
        },
      },
    },
  }),
  {
    name: "find",
    inputSchema: {
      type: "object",
      properties: { id: { type: "string" }, mail: { type: "string" } },
      oneOf: [{ required: ["id"] }, { required: ["mail"] }],
    },
  },
  { name: "scores", inputSchema: z.toJSONSchema(z.record(z.string(), z.number())) },
  tool("bad_schema", undefined, { lost: { $ref: "#/$defs/Nowhere" } }),
  ...["status", "grow", "hang", "exit", "release", "verbatim", "embedded"].map((name) => tool(name)),
  tool("held", { resourceUri: "ui://probe/nothing" }),
  tool("mistyped", { resourceUri: "ui://probe/nothng" }),
  tool("file", { resourceUri: "ui://probe/file" }),
  { ...tool("skybridge"), _meta: { "openai/outputTemplate": "ui://probe/skybridge" } },
];

const text = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const seen = { reads: 0, calls: [], cancelled: [] };
let script;

async function read(uri) {
  seen.reads++;
  if (uri === "ui://probe/skybridge") {
    const page = `<body><script>document.body.append("openai has " + openai.toolInput.word)</script>`;
    return { mimeType: "text/html+skybridge", text: page };
  }
  if (!(uri in CSP) && uri !== "ui://probe/file") throw new mcp.McpError(-32602, "No such widget here");
  script ??= await bundleFile("tests/browser/playground/probe-widget.js");
  const body = uri in CSP ? "<p>Probe</p>" : readFileSync(WIDGET_FILE, "utf8");
  const ui =
    uri in CSP ? { csp: CSP[uri] } : { csp: { resourceDomains: [cdn] }, permissions: { camera: {} } };
  const html = `<!doctype html><html lang="en"><title>Probe</title>${body}<script type="module">${script}</script>`;
  return { mimeType: "text/html;profile=mcp-app", text: html, _meta: { ui } };
}

function createProbe() {
  const capabilities = { tools: { listChanged: true }, resources: {} };
  const server = new Server({ name: "Probe server", version: "1" }, { capabilities });
  server.setRequestHandler(mcp.ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(mcp.ListResourcesRequestSchema, () => ({ resources: [] }));
  server.setRequestHandler(mcp.ReadResourceRequestSchema, async ({ params: { uri } }) => ({
    contents: [{ uri, ...(await read(uri)) }],
  }));
  server.setRequestHandler(mcp.CallToolRequestSchema, async ({ params }, { sendNotification, signal }) => {
    const { name, arguments: input } = params;
    if (name === "status") return text({ ...seen, pid: process.pid, args: process.argv.slice(2) });
    seen.calls.push(name);
    if (name === "exit") process.exit(1);
    if (name === "app_only") return text("app-only-secret");
    if (name === "verbatim") return input;
    if (name === "embedded") {
      const resource = { uri: "ui://probe/embedded", mimeType: "text/html", text: "<p>mcp-ui page</p>" };
      return { content: [{ type: "resource", resource }] };
    }
    if (name === "grow") {
      tools.push(tool(`late_${tools.length}`));
      await server.sendToolListChanged();
    }
    if (name === "hang" || name === "held") {
      const progress = {
        progressToken: params._meta.progressToken,
        progress: 1,
        total: 2,
        message: "Halfway",
      };
      signal.addEventListener("abort", () => seen.cancelled.push(input));
      await sendNotification({ method: "notifications/progress", params: progress });
      while (!signal.aborted && seen.calls.at(-1) !== "release") await pause(20);
    }
    return { ...text(input), _meta: { "probe/capability": "meta-secret" } };
  });
  return server;
}

if (PORT) {
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return response.writeHead(404).end();
    if (STATELESS && request.method !== "POST") return response.writeHead(405).end();
    const transport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: STATELESS ? undefined : randomUUID,
        onsessioninitialized: (made) => sessions.set(made, transport),
      });
    if (!id) await createProbe().connect(transport);
    await transport.handleRequest(request, response);
  });
  http.listen(Number(PORT), "127.0.0.1", () => console.log(http.address().port));
} else {
  await createProbe().connect(new StdioServerTransport());
}
process.stdin.on("end", () => process.exit()).resume();

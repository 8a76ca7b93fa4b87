// The MCP server behind the gateway.
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { z } from "zod";
import { bundle } from "../support/bundle.js";
import { serve } from "../support/servers.js";

const mimeType = "text/html;profile=mcp-app";
const declared = { csp: { connectDomains: [] }, sandbox: ["allow-scripts"] };

/** The `_meta.ui` of each widget, which the tool `open_<name>` shows. */
const WIDGETS = {
  counter: declared,
  other: declared,
  flags: {
    ...declared,
    sandbox: ["allow-scripts", "allow-forms", "allow-modals", "allow-popups"],
    permissions: ["clipboard-write"],
  },
  // The gateway takes a lone string wherever it takes a list.
  strings: { csp: { connectDomains: "https://api.localhost" }, sandbox: "allow-scripts" },
  undeclared: {},
};

const TOOLS = {
  app_only: { visibility: ["app"] },
  app_audience: { audience: ["app"] },
  both: { visibility: ["model", "app"] },
  model_only: { visibility: ["model"] },
  no_audience: undefined,
  ...Object.fromEntries(
    Object.keys(WIDGETS).map((name) => [`open_${name}`, { resourceUri: `ui://demo/${name}` }]),
  ),
};

const WIDGET_SCRIPT = `
  import { App } from "@modelcontextprotocol/ext-apps";
  const app = (window.app = new App({ name: "counter", version: "1" }));
  const show = (result) => (document.querySelector("output").value = result.structuredContent.n);
  window.received = [];
  addEventListener("message", ({ data }) => received.push(data));
  window.call = (name, input, options) => app.callServerTool({ name, arguments: input }, options).catch(({ code, message }) => ({ code, message }));
  app.ontoolresult = (result) => show((window.launch = result));
  document.querySelector("button").onclick = async () => show(await call("app_only", { n: 2 }));
  await app.connect();`;

export async function startUpstream() {
  const text = `<!doctype html><button>Count</button> <output></output><script type="module">${await bundle(WIDGET_SCRIPT)}</script>`;
  /** `calls` holds every tool call that ran. While `gate` is a promise, calls wait for it. */
  const upstream = { calls: [], gate: undefined };

  function createServer() {
    const server = new McpServer({ name: "demo", version: "1" });
    const inputSchema = z.object({ n: z.number().optional(), fail: z.boolean().optional() });
    for (const [name, ui] of Object.entries(TOOLS)) {
      server.registerTool(
        name,
        { description: name, inputSchema, _meta: ui && { ui } },
        async ({ n = 0, fail = false }, { mcpReq }) => {
          upstream.calls.push({ name, n, _meta: mcpReq._meta });
          await upstream.gate;
          return {
            content: [{ type: "text", text: `${n}` }],
            structuredContent: { n },
            isError: fail,
            _meta: { forWidget: name },
          };
        },
      );
    }
    for (const [name, ui] of Object.entries(WIDGETS)) {
      const [uri, _meta] = [`ui://demo/${name}`, { ui }];
      server.registerResource(name, uri, { mimeType, _meta }, () => ({
        contents: [{ uri, mimeType, text, _meta }],
      }));
    }
    return server;
  }

  const handle = toNodeHandler(createMcpHandler(createServer));
  return Object.assign(upstream, await serve((request, response) => handle(request, response)));
}

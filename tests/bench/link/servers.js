// The MCP servers of the benchmark. `tool` is the one that the model calls, and `policy` the page's.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { bundleFile } from "../../support/bundle.js";
import { inlineScript } from "../../support/stage.js";

const script = inlineScript(
  await bundleFile("tests/bench/hosts/widget.js", { drop: ["console"], format: "iife" }),
);
const GRANTED = "https://api.example.com";

function withWidgets(count, ui = {}) {
  const tools = Array.from({ length: count }, (_, at) => ({
    name: `show-${at}`,
    inputSchema: { type: "object" },
    _meta: { ui: { resourceUri: `ui://show-${at}` } },
  }));
  const client = {
    listTools: async () => ({ tools }),
    readResource: async ({ uri }) => {
      const text = `<!doctype html><title>${uri}</title><body>${script}`;
      return { contents: [{ uri, mimeType: "text/html;profile=mcp-app", text, _meta: { ui } }] };
    },
    callTool: async () => ({ content: [{ type: "text", text: "Done" }], _meta: { forWidget: true } }),
  };
  // Of many, it is one that nothing would guess.
  return { client, tool: tools[Math.floor(count / 2)].name };
}

/** Logs once the app has put its result, a time, in its document. */
const REPORTER = inlineScript(`new MutationObserver((_, observer) => {
  if (!/\\d-\\d\\dT\\d\\d:/.test(document.querySelector("#root")?.textContent)) return;
  observer.disconnect();
  const params = { level: "info", data: "drawn" };
  requestAnimationFrame(() => parent.postMessage({ jsonrpc: "2.0", method: "notifications/message", params }, "*"));
}).observe(document, { subtree: true, childList: true, characterData: true })`);

async function exampleApp() {
  const real = new Client({ name: "Bench", version: "1" });
  const args = ["node_modules/@modelcontextprotocol/server-basic-react/dist/index.js", "--stdio"];
  await real.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  const client = {
    listTools: () => real.listTools(),
    listResources: () => real.listResources(),
    callTool: (call) => real.callTool(call),
    async readResource(params) {
      const [content] = (await real.readResource(params)).contents;
      return { contents: [{ ...content, text: content.text + REPORTER }] };
    },
  };
  return { client, tool: "get-time", close: () => real.close() };
}

export const SERVERS = {
  one: () => withWidgets(1),
  thirty: () => withWidgets(30),
  grants: () => ({
    ...withWidgets(1, { csp: { connectDomains: [GRANTED] } }),
    policy: { connect: [GRANTED] },
  }),
  real: exampleApp,
};

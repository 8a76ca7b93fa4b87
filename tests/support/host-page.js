// The host page of the core tests: the real client and the real server SDK, joined in memory.
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { ProtocolError, Server } from "@modelcontextprotocol/server";
import * as Casement from "/dist/index.js";

const URI = "ui://test/widget";
const MIME = "text/html;profile=mcp-app";
const tool = (name, ui) => ({ name, inputSchema: { type: "object" }, ...(ui && { _meta: { ui } }) });

const setup = () => JSON.parse(new URLSearchParams(location.search).get("setup"));

/** Tests change `server` freely; `calls`, `reads` and `aborted` record what arrived. */
async function connect(server) {
  const capabilities = { tools: { listChanged: true }, resources: { listChanged: true }, prompts: {} };
  const sdk = new Server({ name: "test", version: "1" }, { capabilities });
  const handle = (method, handler) => sdk.setRequestHandler(method, handler);
  handle("tools/list", () => ({ tools: server.tools }));
  handle("prompts/list", () => ({ prompts: [{ name: "greet" }] }));
  handle("resources/list", () => ({ resources: server.listing }));
  handle("resources/templates/list", () => ({ resourceTemplates: server.templates }));
  handle("resources/read", ({ params: { uri } }) => {
    server.reads.push(uri);
    return { contents: [uri === URI ? { uri, mimeType: MIME, ...server.content } : { uri, text: "other" }] };
  });
  handle("tools/call", async ({ params }, { mcpReq }) => {
    server.calls.push(params);
    const { result, fail, hang, steps = 0 } = params.arguments ?? {};
    for (let progress = 1; progress <= steps; progress++) {
      const step = { progressToken: params._meta.progressToken, progress, total: steps };
      await mcpReq.notify({ method: "notifications/progress", params: step });
    }
    if (hang) {
      mcpReq.signal.addEventListener("abort", () => server.aborted.push(hang));
      await new Promise((resolve) => (server.release[hang] = resolve));
    }
    if (fail) throw new ProtocolError(fail.code, fail.message, fail.data);
    return server.results[params.name] ?? result ?? { content: [], structuredContent: params.arguments };
  });
  const client = new Client({ name: "test", version: "1" }, { capabilities: Casement.clientCapabilities });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([sdk.connect(far), client.connect(near)]);
  return Object.assign(server, { sdk, client });
}

/**
 * Makes `server` and `host`. The resource is the puppet unless `html` is given; `body` goes before
 * the puppet's script. The URL's `setup` holds what picks the render path. `dialect` turns
 * one on, and has the server declare its widget in it.
 */
async function start({ html, body = "", ui, meta, policy, dialect = setup().dialect, ...options } = {}) {
  const { sandboxUrl, pageOrigin } = setup();
  const text = html ?? `<!doctype html><body>${body}${await (await fetch("/puppet.html")).text()}`;
  const _meta = { ui, ...meta };
  if (pageOrigin) {
    const path = await (await fetch("/publish", { method: "POST", body: text })).text();
    _meta["scope3/widget-page"] = { url: pageOrigin + path };
    policy = { pageOrigins: [pageOrigin], ...policy };
  }
  window.server = await connect({
    tools: [
      tool("show", { resourceUri: URI }),
      tool("echo"),
      tool("app-only", { visibility: ["app"] }),
      tool("model-only", { visibility: ["model"] }),
    ],
    content: { text, _meta },
    listing: [],
    templates: [],
    results: {},
    release: {},
    calls: [],
    reads: [],
    aborted: [],
  });
  if (dialect) {
    options.dialects = [(await import("/dist/dialects.js"))[dialect]];
    server.content.mimeType = dialect === "openai" ? "text/html+skybridge" : "text/html";
    if (dialect === "openai") server.tools[0]._meta = { "openai/outputTemplate": URI };
  }
  const record = (list) => (value) => void seen[list].push(value);
  return (window.host = await Casement.createHost({
    hostInfo: { name: "Test host", version: "1" },
    client: server.client,
    onMessage: record("messages"),
    onOpenLink: record("links"),
    onLog: record("logs"),
    onDiagnostic: record("diagnostics"),
    onTraffic: record("traffic"),
    sandboxUrl,
    policy,
    ...options,
  }));
}

const mount = (options) => host.mount(document.querySelector("#chat"), { tool: "show", ...options });

/** Starts a host and waits for its first widget. */
async function show(options, launch) {
  await start(options);
  window.widget = await mount(launch);
  await widget.ready;
  // That was the dialect's own handshake. The puppet's follows.
  if (setup().dialect && !options?.html)
    await new Promise((resolve) => widget.addEventListener("ready", resolve));
}

const seen = { messages: [], links: [], logs: [], diagnostics: [], traffic: [] };
const diagnostic = (code) => seen.diagnostics.find((found) => found.code === code);
const failure = (promise) =>
  promise.then(
    () => ({ code: "no error" }),
    ({ name, code, message, hint }) => ({ name, code, message, hint }),
  );
Object.assign(window, { Casement, URI, MIME, tool, start, mount, show, seen, diagnostic, failure });

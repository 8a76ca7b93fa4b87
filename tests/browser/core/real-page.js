// A host page for the official example servers, with either generation of the client.
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { clientCapabilities, createHost } from "/dist/index.js";

const GENERATIONS = { 1: { Client, StreamableHTTPClientTransport }, 2: v2 };
Object.assign(window, {
  violations: [],
  diagnostics: [],
  calls: [],
  questions: [],
  files: [],
  states: new Map(),
});
addEventListener("securitypolicyviolation", (event) =>
  violations.push(`${event.effectiveDirective} at ${event.sourceFile}: ${event.sample}`),
);

window.show = async (server, call, { generation = 2, policy, dialects, features } = {}) => {
  const sdk = GENERATIONS[generation];
  window.client = new sdk.Client({ name: "test", version: "1" }, { capabilities: clientCapabilities });
  await client.connect(new sdk.StreamableHTTPClientTransport(new URL(`/mcp/${server}`, location.href)));
  window.host = await createHost({
    hostInfo: { name: "Test host", version: "1" },
    ...JSON.parse(new URLSearchParams(location.search).get("setup")),
    client,
    policy,
    consent: features && { features, ask: ({ kind }) => (questions.push(kind), "widget") },
    scriptErrorText: true,
    dialects: dialects && Object.values(await import("/dist/dialects.js")),
    viewState: { load: ({ key }) => states.get(key), save: (state, { key }) => void states.set(key, state) },
    onDownload: (file) => void files.push(file),
    onDiagnostic: (diagnostic) => void diagnostics.push(diagnostic),
    onTraffic: ({ tool }) => void (tool && calls.push(tool)),
  });
  window.outcome = await host.callFromModel(call, { container: document.querySelector("#chat"), key: "one" });
  await (window.widget = await outcome.shown).ready;
  return outcome.modelResult;
};

// What every benchmarked host shares: the real client, on a transport that answers at once.
import { Client } from "@modelcontextprotocol/client";

export const hostInfo = { name: "Bench", version: "1" };
export const uri = "ui://bench/widget";
export const chat = document.querySelector("#chat");

const row = (_, id) => ({ id, name: `Row ${id}`, value: id / 7, tags: ["a", "b"], note: "x".repeat(34) });
let rows;
const tool = (name, _meta) => ({ name, inputSchema: { type: "object" }, _meta });
const ANSWERS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    serverInfo: hostInfo,
    capabilities: { tools: {}, resources: {} },
  }),
  "tools/list": () => ({ tools: [tool("show", { ui: { resourceUri: uri } }), tool("small"), tool("large")] }),
  "tools/call": ({ name }) => ({
    content: [{ type: "text", text: "Done" }],
    structuredContent: { rows: name === "large" ? (rows ??= Array.from({ length: 9000 }, row)) : [] },
  }),
  async "resources/read"() {
    const text = await (await fetch("/widget.html")).text();
    return { contents: [{ uri, mimeType: "text/html;profile=mcp-app", text, _meta: { ui: {} } }] };
  },
};

export async function connect() {
  const transport = {
    async start() {},
    async close() {},
    async send({ id, method, params }) {
      if (id !== undefined)
        transport.onmessage({ jsonrpc: "2.0", id, result: await ANSWERS[method](params) });
    },
  };
  const client = new Client(hostInfo);
  await client.connect(transport);
  return client;
}

/** The tool's widget under a CSP, as a host without Casement would frame it. */
export async function plainFrames(client) {
  const { tools } = await client.listTools();
  const { contents } = await client.readResource({ uri: tools[0]._meta.ui.resourceUri });
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'">`;
  const srcdoc = policy + contents[0].text;
  return () =>
    chat.appendChild(Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", srcdoc }));
}

/** `open(onLog)` mounts a widget and resolves, once it is initialized, to `{ sendInput, close }`. */
export async function measure(open) {
  let report;
  const mount = () => open(({ data }) => report(data));
  await mount();
  const cold = performance.now();
  const rest = () => new Promise((resolve) => setTimeout(resolve, 300));
  const timeCalls = async (name, count) => {
    const widget = await mount();
    await rest();
    const time = await new Promise((resolve) => ((report = resolve), widget.sendInput({ name, count })));
    await widget.close();
    return time;
  };
  window.bench = {
    cold: async () => cold,
    call: () => timeCalls("small", 400),
    large: () => timeCalls("large", 6),
    async mount() {
      const times = [];
      while (times.length < 5) {
        await rest();
        const start = performance.now();
        const widget = await mount();
        times.push(performance.now() - start);
        await widget.close();
      }
      return times.toSorted((a, b) => a - b)[2];
    },
  };
}

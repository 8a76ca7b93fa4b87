// What every benchmarked host shares: the real client on a transport in memory, and the measures.
import { Client } from "@modelcontextprotocol/client";

export const hostInfo = { name: "Bench", version: "1" };
export const sandboxUrl = new URLSearchParams(location.search).get("sandbox") ?? undefined;
export const HEIGHT = 300;

const SERVER_MS = 200;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const row = (_, id) => ({ id, name: `Row ${id}`, value: id / 7, tags: ["a", "b"], note: "x".repeat(34) });
const tool = (name) => ({
  name,
  inputSchema: { type: "object" },
  _meta: { ui: { resourceUri: `ui://${name}` } },
});
/** Each of these has a widget that has not been read, and takes its time. */
const SLOW_TOOLS = ["slow-1", "slow-2", "slow-3"];

let rows;
const html = fetch("/widget.html").then((response) => response.text());
const resultOf = (name) => ({
  content: [{ type: "text", text: "Done" }],
  structuredContent: { rows: name === "large" ? (rows ??= Array.from({ length: 9000 }, row)) : [] },
});
const ANSWERS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    serverInfo: hostInfo,
    capabilities: { tools: {}, resources: {} },
  }),
  "tools/list": () => ({ tools: ["show", "small", "large", ...SLOW_TOOLS].map(tool) }),
  async "tools/call"({ name }) {
    if (SLOW_TOOLS.includes(name)) await pause(SERVER_MS);
    return resultOf(name);
  },
  async "resources/read"({ uri }) {
    if (uri.includes("slow")) await pause(SERVER_MS);
    return {
      contents: [{ uri, mimeType: "text/html;profile=mcp-app", text: await html, _meta: { ui: {} } }],
    };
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

const newContainer = () => document.querySelector("#chat").appendChild(document.createElement("div"));
/** A promise of what a widget logs next, and the handler that settles it. */
function nextLog() {
  let onLog;
  return [new Promise((resolve) => (onLog = ({ data }) => resolve(data))), onLog];
}

/** The median time that `start` takes in three runs. It gives the way to clean up. */
async function medianOfThree(start, prepare = () => {}) {
  const times = [];
  for (const index of [0, 1, 2]) {
    await prepare();
    await pause(200);
    const before = performance.now();
    const { close } = await start(index);
    times.push(performance.now() - before);
    await close();
  }
  return times.toSorted((a, b) => a - b)[1];
}

/**
 * `mount` and `call` take `{ container, tool, onLog }`, and give `{ sendInput, close }` once the
 * widget is initialized. `restore` starts to show a saved result.
 */
export async function measure({ mount, call, restore, prefetch }) {
  const open = async (start, tool, onLog) => {
    const container = newContainer();
    const widget = await start({ container, tool, onLog });
    return { ...widget, close: async () => (await widget.close(), container.remove()) };
  };
  await open(mount, "show", () => {});
  const cold = performance.now();

  const timeCalls = async (name, count) => {
    const [logged, onLog] = nextLog();
    const widget = await open(mount, "show", onLog);
    await pause(200);
    widget.sendInput({ name, count });
    return logged.finally(widget.close);
  };
  window.bench = {
    cold: () => cold,
    small: () => timeCalls("small", 200),
    large: () => timeCalls("large", 4),
    mount: () =>
      medianOfThree(
        () => open(mount, "show", () => {}),
        () => prefetch?.("show"),
      ),
    drawn: () =>
      medianOfThree(async (index) => {
        const [drawn, onLog] = nextLog();
        return (await Promise.all([open(call, SLOW_TOOLS[index], onLog), drawn]))[0];
      }),
    /** A chat opens at its end. This leaves the page busy, so it comes last. */
    async restored() {
      await pause(200);
      const before = performance.now();
      const containers = Array.from({ length: 50 }, newContainer);
      for (const { style } of containers) style.height = `${HEIGHT}px`;
      scrollTo(0, document.documentElement.scrollHeight);
      const inView = containers.map((container) => container.getBoundingClientRect().bottom > 0);
      const drawn = containers.map((container) => {
        const [logged, onLog] = nextLog();
        restore({ container, tool: "show", onLog, result: resultOf("show") });
        return logged;
      });
      await Promise.all(drawn.filter((_, index) => inView[index]));
      return performance.now() - before;
    },
  };
}

// The soak's host page: a small widget that runs orders, and a client that behaves as it is told.
import { createHost } from "/dist/index.js";

const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = async (...input) => {
  const loaded = await instantiate(...input);
  window.memory = Object.values(loaded.instance.exports).find((value) => value instanceof WebAssembly.Memory);
  return loaded;
};

function widgetScript() {
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const tell = (data) => send({ method: "notifications/message", params: { data } });
  const [waiting, strays] = [new Map(), []];
  let lastId = 0;
  const ask = (method, params) =>
    new Promise((resolve) => (waiting.set(++lastId, resolve), send({ id: lastId, method, params })));
  const call = (args) => ask("tools/call", { name: "act", arguments: args });
  const orders = {
    /** Each answer's code, or whether it echoes this very request. */
    async calls({ acts, size = 0, rounds = 1 }) {
      const outcomes = [];
      for (let round = 0; round < rounds; round++) {
        const one = async (act) => {
          const mark = `${Math.random()}`;
          const { result, error } = await call({ act, mark, padding: "x".repeat(size) });
          const echo = result?.structuredContent;
          return error?.code ?? (echo.mark === mark && echo.padding.length === size ? "own" : "foreign");
        };
        outcomes.push(...(await Promise.all(acts.map(one))));
      }
      await ask("ping");
      return { outcomes, strays };
    },
    async flood({ bursts, burst }) {
      let answers = 0;
      for (let round = 0; round < bursts; round++) {
        answers += (await Promise.all(Array.from({ length: burst }, () => call({ act: "echo" })))).length;
      }
      return { answers, strays };
    },
    async cancel() {
      void call({ act: "late" }).then(() => strays.push("answered after its cancellation"));
      send({ method: "notifications/cancelled", params: { requestId: lastId } });
      await call({ act: "late" });
      return { strays };
    },
  };
  onmessage = async ({ data }) => {
    if (data.method === "ui/resource-teardown") send({ id: data.id, result: {} });
    else if (data.method in orders) tell(await orders[data.method](data.params));
    else if (!data.method) {
      if (waiting.has(data.id)) waiting.get(data.id)(data);
      else strays.push(data.id);
      waiting.delete(data.id);
    }
  };
  const greeting = { appInfo: { name: "soak" }, protocolVersion: "2026-01-26" };
  void ask("ui/initialize", greeting).then(() => send({ method: "ui/notifications/initialized" }));
}

const html = `<script>(${widgetScript})()</script>`;
const ACTS = {
  echo: (result) => result,
  late: (result) => new Promise((resolve) => setTimeout(resolve, 50, result)),
  hang: () => new Promise(() => {}),
  reject: () => Promise.reject(new Error("Broken")),
  throw: () => null.x,
  nonsense: () => 7,
};

window.start = async ({ resourceBytes = html.length, ...options } = {}) => {
  const text = html.padEnd(resourceBytes);
  const client = {
    listTools: () => ({ tools: [{ name: "act", _meta: { ui: { resourceUri: "ui://soak" } } }] }),
    readResource: ({ uri }) => ({ contents: [{ uri, text, mimeType: "text/html;profile=mcp-app" }] }),
    callTool: ({ arguments: args }) => ACTS[args.act]({ content: [], structuredContent: args }),
  };
  window.host = await createHost({
    hostInfo: { name: "Soak", version: "1" },
    client,
    onDiagnostic() {},
    ...options,
  });
  return client;
};
window.show = async () => {
  const widget = await host.mount(document.querySelector("#chat"), { tool: "act" });
  await widget.ready;
  return widget;
};
window.order = (widget, name, params) =>
  new Promise((resolve) => {
    widget.addEventListener("log", ({ detail }) => resolve(detail.data), { once: true });
    widget.notify(name, params);
  });

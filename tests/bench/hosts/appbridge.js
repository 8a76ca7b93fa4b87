// A host on the official bridge, with a plain frame or behind a proxy that follows the spec.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { connect, HEIGHT, hostInfo, measure, sandboxUrl } from "./page.js";

const POLICY = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'">`;
const client = await connect();
const { tools } = await client.listTools();

const widgets = new Map();
function htmlOf(tool) {
  const uri = tools.find(({ name }) => name === tool)._meta.ui.resourceUri;
  if (!widgets.has(uri))
    widgets.set(
      uri,
      client.readResource({ uri }).then(({ contents }) => contents[0].text),
    );
  return widgets.get(uri);
}

/** `result` may still be on its way. The proxy's address carries the resource's CSP, so it waits for the read. */
async function mount({ container, tool, onLog, result }) {
  const html = await htmlOf(tool);
  const source = sandboxUrl
    ? { sandbox: "allow-scripts allow-same-origin", src: `${sandboxUrl}?csp={}` }
    : { sandbox: "allow-scripts", srcdoc: POLICY + html };
  const style = `display:block;width:100%;height:${HEIGHT}px;border:0`;
  const frame = container.appendChild(Object.assign(document.createElement("iframe"), { style, ...source }));
  const bridge = new AppBridge(client, hostInfo, { serverTools: {}, logging: {} });
  bridge.onloggingmessage = onLog;
  bridge.onsandboxready = () => bridge.sendSandboxResourceReady({ html });
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  await initialized;
  if (result) {
    void bridge.sendToolInput({ arguments: {} });
    void bridge.sendToolResult(await result);
  }
  return {
    sendInput: (input) => bridge.sendToolInput({ arguments: input }),
    close: () => bridge.close(),
  };
}

await measure({
  mount,
  restore: mount,
  call: (launch) => mount({ ...launch, result: client.callTool({ name: launch.tool, arguments: {} }) }),
});

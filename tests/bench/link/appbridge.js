// The official bridge behind a proxy. The saved call has its widget's address, so it lists no tools.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { call, container, hostInfo, onLog, sandboxUrl } from "./saved.js";

const { contents } = await (await fetch("/resource?uri=ui://show")).json();
const frame = Object.assign(document.createElement("iframe"), {
  sandbox: "allow-scripts allow-same-origin",
  src: `${sandboxUrl}?csp={}`,
});
container.append(frame);
const bridge = new AppBridge(null, hostInfo, { logging: {} });
bridge.onloggingmessage = onLog;
bridge.onsandboxready = () => bridge.sendSandboxResourceReady({ html: contents[0].text });
bridge.oninitialized = () => {
  void bridge.sendToolInput({ arguments: call.arguments });
  void bridge.sendToolResult(call.result);
};
await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));

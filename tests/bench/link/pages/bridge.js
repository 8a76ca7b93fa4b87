// The official bridge behind a proxy. A call comes with its widget's address, so it lists no tools.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { container, hostInfo, onLog, sandboxUrl } from "./common.js";

export const read = async (uri) => (await (await fetch(`/resource?uri=${uri}`)).json()).contents[0];
export const cspOf = (content) => JSON.stringify(content._meta?.ui?.csp ?? {});

/** Loads a proxy, and gives the way to show one widget in it. */
export function openProxy(csp) {
  const frame = Object.assign(document.createElement("iframe"), {
    sandbox: "allow-scripts allow-same-origin",
    src: `${sandboxUrl}?csp=${encodeURIComponent(csp)}`,
    hidden: true,
  });
  container.append(frame);
  const bridge = new AppBridge(null, hostInfo, { logging: {} });
  bridge.onloggingmessage = onLog;
  const ready = new Promise((resolve) => (bridge.onsandboxready = resolve));
  void bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  return async ({ text }, result) => {
    frame.hidden = false;
    bridge.oninitialized = () => {
      void bridge.sendToolInput({ arguments: {} });
      void bridge.sendToolResult(result);
    };
    await ready;
    await bridge.sendSandboxResourceReady({ html: text });
  };
}

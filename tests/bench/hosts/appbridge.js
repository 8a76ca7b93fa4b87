import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
import { connect, hostInfo, measure, plainFrames } from "./page.js";

const client = await connect();
const addFrame = await plainFrames(client);
await measure(async (onLog) => {
  const frame = addFrame();
  const bridge = new AppBridge(client, hostInfo, { serverTools: {}, logging: {} });
  bridge.onloggingmessage = onLog;
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  await initialized;
  return {
    sendInput: (input) => bridge.sendToolInput({ arguments: input }),
    close: async () => (await bridge.close(), frame.remove()),
  };
});

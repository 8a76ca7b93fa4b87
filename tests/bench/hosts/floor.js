// The least that a host can do: window messages to the client and back, with no checks.
import { connect, hostInfo, measure, plainFrames } from "./page.js";

const client = await connect();
const addFrame = await plainFrames(client);
const greeting = { protocolVersion: "2026-01-26", hostInfo, hostCapabilities: {}, hostContext: {} };
await measure(
  (onLog) =>
    new Promise((resolve) => {
      const frame = addFrame();
      const send = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
      const sendInput = (input) =>
        send({ method: "ui/notifications/tool-input", params: { arguments: input } });
      window.onmessage = async ({ data: { id, method, params } }) => {
        if (method === "tools/call") send({ id, result: await client.callTool(params) });
        else if (method === "ui/initialize") send({ id, result: greeting });
        else if (method === "notifications/message") onLog(params);
        else resolve({ sendInput, close: () => frame.remove() });
      };
    }),
);

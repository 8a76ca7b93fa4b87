import { createHost, init } from "../../../dist/index.js";
import { chat, connect, hostInfo, measure } from "./page.js";

void init();
const host = await createHost({ hostInfo, client: await connect() });
await measure(async (onLog) => {
  const widget = await host.mount(chat, { tool: "show" });
  widget.addEventListener("log", ({ detail }) => onLog(detail));
  await widget.ready;
  return widget;
});

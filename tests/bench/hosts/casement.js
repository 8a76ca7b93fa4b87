import { createHost, init } from "../../../dist/index.js";
import { connect, HEIGHT, hostInfo, measure, sandboxUrl } from "./page.js";

void init();
const host = await createHost({ hostInfo, client: await connect(), sandboxUrl });

async function started(showing, onLog) {
  const widget = await showing;
  widget.addEventListener("log", ({ detail }) => onLog(detail));
  await widget.ready;
  return widget;
}

await measure({
  prefetch: host.prefetch,
  mount: ({ container, tool, onLog }) => started(host.mount(container, { tool, height: HEIGHT }), onLog),
  call({ container, tool, onLog }) {
    const calling = host.callFromModel({ name: tool, arguments: {} }, { container, height: HEIGHT });
    return started(
      calling.then(({ widget }) => widget),
      onLog,
    );
  },
  restore: ({ container, tool, onLog, result }) =>
    started(host.mount(container, { tool, arguments: {}, result, height: HEIGHT, lazy: true }), onLog),
});

// A saved call is mounted. A live one is made from the page, so its wait includes the tool's round trip.
import { createHost } from "../../../../dist/index.js";
import { remoteClient } from "../../../../dist/remote.js";
import { askModel, container, onAsk, options, ROUTE, saved } from "./common.js";

const host = await createHost({ ...options, client: remoteClient(ROUTE) });

onAsk(async () => {
  await host.modelTools();
  await host.callFromModel({ name: (await askModel()).tool }, { container });
});
if (saved) await host.mount(container, { tool: saved.call.tool, arguments: {}, result: saved.call.result });

import { streamWidgets } from "../../../../dist/ag-ui.js";
import "../../../../dist/element.js";
import { createHost } from "../../../../dist/index.js";
import { remoteClient } from "../../../../dist/remote.js";
import { askModel, container, onAsk, options, ROUTE } from "./common.js";

const shop = await createHost({ ...options, client: remoteClient(ROUTE) });
const widgets = streamWidgets({ hosts: { shop }, place: (element) => container.append(element) });
const messages = [];

onAsk(async () => {
  const add = (message) => messages.push({ id: crypto.randomUUID(), ...message });
  add({ role: "user", content: "Show it" });
  const { uri, result } = await askModel();
  const content = { serverId: "shop", resourceUri: uri, toolInput: {}, result };
  add({ role: "activity", activityType: "mcp-apps", content });
  await widgets.show(messages, { running: true });
});

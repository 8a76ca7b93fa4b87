import { createHost } from "../../../dist/index.js";
import { remoteClient } from "../../../dist/remote.js";
import { call, container, hostInfo, onLog, sandboxUrl } from "./saved.js";

const host = await createHost({ hostInfo, client: remoteClient("/widgets"), sandboxUrl, onLog });
await host.mount(container, call);

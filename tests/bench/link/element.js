import "../../../dist/element.js";
import { lazyHost } from "../../../dist/lazy.js";
import { remoteClient } from "../../../dist/remote.js";
import { call, container, hostInfo, onLog, sandboxUrl } from "./saved.js";

const host = lazyHost({ hostInfo, client: remoteClient("/widgets"), sandboxUrl, onLog });
container.append(Object.assign(document.createElement("casement-widget"), { host, ...call }));

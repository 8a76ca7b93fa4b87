import "../../../../dist/element.js";
import { lazyHost } from "../../../../dist/lazy.js";
import { remoteClient } from "../../../../dist/remote.js";
import { askModel, container, onAsk, options, ROUTE, saved } from "./common.js";

const host = lazyHost({ ...options, client: remoteClient(ROUTE) });
const show = ({ tool, result }) =>
  container.append(
    Object.assign(document.createElement("casement-widget"), { host, tool, arguments: {}, result }),
  );

onAsk(async () => show(await askModel()));
if (saved) show(saved.call);

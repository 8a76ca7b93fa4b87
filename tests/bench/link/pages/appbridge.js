import { cspOf, openProxy, read } from "./bridge.js";
import { askModel, onAsk, saved } from "./common.js";

async function show({ uri, result }) {
  const content = await read(uri);
  await openProxy(cspOf(content))(content, result);
}

onAsk(async () => show(await askModel()));
if (saved) await show(saved.call);

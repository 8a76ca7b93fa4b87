// The bridge, warmed by hand: from the first key it holds three widgets, and a proxy that waits for one.
import { cspOf, openProxy, read } from "./bridge.js";
import { askModel, onAsk } from "./common.js";

const contents = new Map();
const contentOf = (uri) => contents.get(uri) ?? contents.set(uri, read(uri)).get(uri);
let spare;

async function warm() {
  const uris = await (await fetch("/resources")).json();
  const [likeliest] = uris.slice(0, 3).map(contentOf);
  const csp = cspOf(await likeliest);
  spare ??= { csp, show: openProxy(csp) };
}

addEventListener("input", warm, { once: true });
onAsk(async () => {
  if (contents.size > 0) void warm();
  const { uri, result } = await askModel();
  const content = await contentOf(uri);
  const show = spare?.csp === cspOf(content) ? spare.show : openProxy(cspOf(content));
  spare = undefined;
  await show(content, result);
});

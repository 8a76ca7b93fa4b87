// An empty document, mounted out of sight. It leaves the proxy's page in the browser's cache, and the
// frames' processes running. A host of its own mounts it, which has no server, no handlers and no
// `consent`: so nobody is asked, and the embedder hears nothing of it.
import { ASKS_NOBODY, type RouteMessage } from "../../shared/route.js";
import type { Host, HostOptions } from "../../shared/types/host.js";
import type { ResourceContent } from "../../shared/types/mcp.js";
import { hiddenPlace } from "./standby.js";

const MOST_FRAMES = 2;

let frames = 0;

export type MakeHost = (options: HostOptions) => Promise<Host>;

/** Only the widget's `csp` is copied, since the proxy's address depends on it. */
function blankLike({ uri = "ui://blank", result, listing }: RouteMessage = {}): ResourceContent {
  const { contents = [] }: { contents?: ResourceContent[] } = result ?? {};
  const { resources = [] }: { resources?: ResourceContent[] } = listing ?? {};
  const places = [...contents, ...resources.filter((resource) => resource.uri === uri)];
  const { csp } = Object(places.map((place) => place._meta?.ui).find(Boolean));
  return { uri, mimeType: "text/html;profile=mcp-app", text: "<!doctype html>", _meta: { ui: { csp } } };
}

/** Holds a frame like that of `widget` until `signal` aborts, unless the page has enough of them. */
export async function holdBlank(
  makeHost: MakeHost,
  { hostInfo, sandboxUrl, product, stableSalt, policy }: HostOptions,
  widget: RouteMessage | undefined,
  signal: AbortSignal,
): Promise<void> {
  const host = await makeHost({
    hostInfo,
    sandboxUrl,
    product,
    stableSalt,
    // The embedder's own function may ask the user, or record what it is asked.
    policy: typeof policy === "function" ? Reflect.get(policy, ASKS_NOBODY) : policy,
    onDiagnostic() {},
  });
  if (signal.aborted || frames === MOST_FRAMES) return host.close();
  frames += 1;
  const place = hiddenPlace();
  signal.addEventListener("abort", () => {
    frames -= 1;
    void host.close().finally(() => place.host.remove());
  });
  await host.mount(place, { resource: blankLike(widget) });
}

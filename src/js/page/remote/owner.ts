// Threat: a page with several servers gives one server's tool part to another's host. That host's widget
// would get the result's `_meta`, or the part's own HTML would run with that host's tools and consents.
// So the part's names are held against the host's. Cost: where neither side has a name, a part
// of one of several servers shows only its text.
import { EXPECT, type HostNames, ROUTE_NAMES } from "../../shared/route.js";
import { SIGN_IN_TOOL } from "../../shared/sign-in.js";
import type { ToolOrigin } from "../../shared/tool-output.js";
import type { Host } from "../../shared/types/host.js";
import { DEFERS, type NamedHost } from "../core/names.js";
import { isOthers, originOf, type ToolPart, toolOf } from "./tool-part.js";

function byRoute({ server, serverId }: ToolOrigin, names: HostNames | undefined): boolean | undefined {
  if (serverId && names?.id) return serverId === names.id;
  if (server === undefined) return undefined;
  if (names?.keys?.length) return names.keys.includes(server);
  return serverId === null && names?.id ? names.id === server : undefined;
}

/** Whether `host` is the one that may show this part. */
export async function belongsTo(part: ToolPart, host: Host): Promise<boolean> {
  const origin = originOf(part);
  // Not from `aiTools`, so only its name can tie it to a server.
  if (!origin) return (await host.tools()).some(({ name }) => name === toolOf(part).tool);
  const { server, serverId } = origin;
  if (server === undefined && !serverId) return true;

  await host.tools();
  const ask = (host as NamedHost)[ROUTE_NAMES];
  const verdict = byRoute(origin, await ask?.(false)) || byRoute(origin, await ask?.(true));
  if (verdict !== undefined) return verdict;
  if (host.server) return host.server.id === serverId || host.server.id === server;
  return server === undefined;
}

/**
 * "foreign" is another server's part, and "unlisted" one whose tool the page's host does not list.
 * "plain" has no widget, which is known without the core. A "shared" one was another user's call.
 */
export type Placement =
  "listed" | "unlisted" | "shared" | "shared-unlisted" | "foreign" | "unreachable" | "plain";

export async function placementOf(part: ToolPart, host: Host, isChosen: boolean): Promise<Placement> {
  const origin = originOf(part);
  if (origin?.isWidgetTool) return "unlisted";
  if (toolOf(part).tool === SIGN_IN_TOOL) return "plain";
  if (origin?.hasWidget === false && (host as NamedHost)[DEFERS]) return "plain";
  if (origin?.hasWidget) (host as NamedHost)[EXPECT]?.(toolOf(part).tool);
  if (!(isChosen && origin) && !(await belongsTo(part, host))) return origin ? "foreign" : "unlisted";
  const isListed = async () => (await host.tools()).some(({ name }) => name === toolOf(part).tool);
  let isKnown = await isListed();
  if (!isKnown && origin?.hasWidget) {
    // The model may know of a new tool before the page does.
    host.notify({ method: "notifications/tools/list_changed" });
    isKnown = await isListed();
  }
  if (await isOthers(part, host)) return isKnown ? "shared" : "shared-unlisted";
  return isKnown ? "listed" : "unlisted";
}

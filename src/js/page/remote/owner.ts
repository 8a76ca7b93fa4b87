// Threat: a page with several servers gives one server's tool part to another's host. That host's widget
// would get the result's `_meta`, or the part's own HTML would run with that host's tools and consents.
// So the part's names are held against the host's. Cost: where neither side has a name, a part passes
// until the same host is given a second server's.
import { EXPECT, type HostNames, ROUTE_NAMES } from "../../shared/route.js";
import type { ToolOrigin } from "../../shared/tool-output.js";
import type { Host } from "../../shared/types/host.js";
import { DEFERS, type NamedHost } from "../core/names.js";
import { originOf, type ToolPart, toolOf } from "./tool-part.js";

const keysGiven = new WeakMap<Host, Set<string>>();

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
  const given = keysGiven.get(host) ?? new Set();
  if (server !== undefined) keysGiven.set(host, given.add(server));
  if (server === undefined && !serverId) return true;

  await host.tools();
  const ask = (host as NamedHost)[ROUTE_NAMES];
  const verdict = byRoute(origin, await ask?.(false)) || byRoute(origin, await ask?.(true));
  if (verdict !== undefined) return verdict;
  if (host.server) return host.server.id === serverId || host.server.id === server;
  return server === undefined || given.size === 1;
}

/**
 * "foreign" is another server's part, and "unlisted" one whose tool the page's host does not list.
 * "plain" has no widget, which is known without the core.
 */
export type Standing = "listed" | "unlisted" | "foreign" | "unreachable" | "plain";

export async function standingOf(part: ToolPart, host: Host, isChosen: boolean): Promise<Standing> {
  const origin = originOf(part);
  if (origin?.isWidgetTool) return "unlisted";
  if (origin?.hasWidget === false && (host as NamedHost)[DEFERS]) return "plain";
  if (origin?.hasWidget) (host as NamedHost)[EXPECT]?.(toolOf(part).tool);
  if (!(isChosen && origin) && !(await belongsTo(part, host))) return origin ? "foreign" : "unlisted";
  const isListed = async () => (await host.tools()).some(({ name }) => name === toolOf(part).tool);
  if (await isListed()) return "listed";
  if (!origin?.hasWidget) return "unlisted";
  // The model may know of a new tool before the page does.
  host.notify({ method: "notifications/tools/list_changed" });
  return (await isListed()) ? "listed" : "unlisted";
}

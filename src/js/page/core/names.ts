import { EXPECT, type KnowsRoute, ROUTE_NAMES, ROUTE_USER } from "../../shared/route.js";
import { type KnowsSessions, SESSION_OF } from "../../shared/sessions.js";
import type { Host, HostOptions } from "../../shared/types/host.js";

/** On a lazy host that has no dialect, and so finds no widget where the server's host found none. */
export const DEFERS: unique symbol = Symbol.for("casement.defers");

type Names = Pick<Host, "server"> & KnowsRoute & KnowsSessions & { [DEFERS]?: boolean };
export type NamedHost = Host & Names;

/** What the components ask of a host in order to place a call. None of it needs the core. */
export const namesOf = (options: HostOptions): Names => ({
  server: options.server,
  [ROUTE_NAMES]: (options.client as KnowsRoute | undefined)?.[ROUTE_NAMES],
  [ROUTE_USER]: (options.client as KnowsRoute | undefined)?.[ROUTE_USER],
  [EXPECT]: (options.client as KnowsRoute | undefined)?.[EXPECT],
  [SESSION_OF]: (result) => options.dialects?.map((dialect) => dialect.session?.(result)).find(Boolean),
});

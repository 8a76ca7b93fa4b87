// The option `route`: the user's servers, as the route of `createHosts` lists them.
import { CasementError, makeError } from "../../shared/error.js";
import { EXPECT, type KnowsRoute, SERVER_PARAMETER, type ServerList, withQuery } from "../../shared/route.js";
import type { CalledTool } from "../../shared/tool-part.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { httpError } from "../remote/answer.js";
import { headersOf, type RemoteClient, remoteClient, type RemoteClientOptions } from "../remote/client.js";
import { listFromHead } from "../remote/head.js";
import type { HostState } from "./hosts.js";

export type Route = string | URL | (RemoteClientOptions & { url: string | URL });
export type ListedServer = ServerList["servers"][number];

const LOADING: HostState = {};

const partsOf = (route: Route): RemoteClientOptions & { url: string | URL } =>
  typeof route === "string" || route instanceof URL ? { url: route } : route;

async function fetchList(route: Route): Promise<ServerList> {
  const { url, ...options } = partsOf(route);
  const { fetch: transmit = fetch, credentials } = options;
  const response =
    listFromHead("servers", String(url)) ??
    (await transmit(String(url), { headers: await headersOf(options), credentials }));
  const list: ServerList | undefined = response.ok ? await response.json().catch(() => undefined) : undefined;
  if (Array.isArray(list?.servers)) return list;
  throw httpError(response);
}

function clientFor(route: Route, key: string): RemoteClient {
  const { url, ...options } = partsOf(route);
  return remoteClient(withQuery(String(url), { [SERVER_PARAMETER]: key }), options);
}

export class RouteServers {
  /** Stands for a server that is not known, while the list is on its way or has failed. */
  pending: HostState | undefined = LOADING;
  #route: () => Route;
  #onListed: (key: string, server: ListedServer | undefined, user: string) => void;
  #onChange: () => void;
  /** What each server's host was made from. */
  #known = new Map<string, string>();
  #missed = new Set<string>();
  #loads = 0;
  /** Clients that began to read before the list came. */
  #early = new Map<string, RemoteClient & KnowsRoute>();

  constructor(
    route: () => Route,
    onListed: (key: string, server: ListedServer | undefined, user: string) => void,
    onChange: () => void,
  ) {
    this.#route = route;
    this.#onListed = onListed;
    this.#onChange = onChange;
  }

  /** A server that has not changed keeps its host, and so its widgets. It never rejects. */
  async load(): Promise<void> {
    const load = ++this.#loads;
    const outcome = await fetchList(this.#route()).catch((cause: unknown) =>
      cause instanceof CasementError
        ? cause
        : makeError(
            "route-failed",
            "The list of servers could not be loaded.",
            "Check the network and the option route.",
            cause,
          ),
    );
    if (load !== this.#loads) return;
    if (outcome instanceof Error) this.#fail(outcome);
    else this.#take(outcome);
    this.#early.clear();
    this.#onChange();
  }

  /** Asks for these calls' widgets beside the list, and not after it. */
  readEarly(calls: CalledTool[]): void {
    for (const { server, tool } of calls) {
      if (server === undefined) continue;
      if (!this.#early.has(server)) this.#early.set(server, clientFor(this.#route(), server));
      this.#early.get(server)?.[EXPECT]?.(tool);
    }
  }

  clientOf(key: string): RemoteClient {
    return this.#early.get(key) ?? clientFor(this.#route(), key);
  }

  /** The user may have added one of these since, as in another tab. */
  expect(keys: string[]): void {
    const missing = keys.filter((key) => !this.#known.has(key) && !this.#missed.has(key));
    if (missing.length === 0 || this.pending) return;
    for (const key of missing) this.#missed.add(key);
    this.pending = LOADING;
    void this.load();
  }

  #fail(error: Error & Diagnostic): void {
    this.pending = { error, retry: () => void this.load() };
  }

  #take({ user, servers }: ServerList): void {
    const listed = new Map(servers.map((server) => [server.key, server]));
    const before = this.#known;
    this.#known = new Map(servers.map((server) => [server.key, JSON.stringify([user, server])]));
    this.pending = undefined;
    for (const key of new Set([...before.keys(), ...listed.keys()]))
      if (before.get(key) !== this.#known.get(key)) this.#onListed(key, listed.get(key), user);
  }
}

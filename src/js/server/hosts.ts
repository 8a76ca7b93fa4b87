import { CasementError, makeError } from "../shared/error.js";
import { unknownOptions } from "../shared/options.js";
import { SERVER_PARAMETER, type ServerList } from "../shared/route.js";
import { needsSignIn, OAUTH_PARAMETER } from "../shared/sign-in.js";
import { reporterOf } from "./host.js";
import { Pool } from "./pool.js";
import { baseHeaders, corsOriginOf, NOT_SIGNED_IN, statusOf, turnAway } from "./responses.js";
import { secretsOf } from "./secrets.js";
import { answerPage, clientDocument, finishSignIn, userWhoBegan } from "./sign-in/route.js";
import { guardedStore } from "./store/guarded.js";
import type { ServerHost, ServerHostOptions } from "./types.js";
import { loadCore } from "./wasm.js";

type MaybePromise<Value> = Value | Promise<Value>;
export type ServerOptions = Omit<ServerHostOptions, "user" | "secret" | "store">;
export type Servers = Record<string, ServerOptions>;

export interface HostsOptions extends Pick<
  ServerHostOptions,
  "store" | "wasm" | "allowedOrigins" | "onDiagnostic"
> {
  /** The id of whoever is signed in, or nothing. */
  user(request: Request): MaybePromise<string | number | null | undefined>;
  /** By the key that starts the names of each one's tools. A function runs for every request. */
  servers: Servers | ((user: string) => MaybePromise<Servers>);
  /** A random text of at least 32 characters, or a list of them with the newest first. It is required. */
  secret: string | undefined | (string | undefined)[];
  /** A host that has no work for this long closes its connection. Default: ten minutes. */
  idleMs?: number;
  /** How many hosts this process keeps. Default 10,000. */
  mostHosts?: number;
}

export interface Hosts {
  /** The route for the widgets of every server, and for signing in to one. It never rejects. */
  handle(request: Request): Promise<Response>;
  /** A user's hosts by their keys. It rejects with `client-unauthorized` if nobody is signed in. */
  of(requestOrUser: Request | string): Promise<Record<string, ServerHost>>;
  close(): Promise<void>;
}

const OPTIONS = [
  "user",
  "servers",
  "secret",
  "store",
  "idleMs",
  "mostHosts",
  "wasm",
  "allowedOrigins",
  "onDiagnostic",
] as const;

const invalid = (message: string, hint: string): CasementError =>
  new CasementError("invalid-option", message, hint);

function checkOptions(options: HostsOptions): void {
  if (typeof options?.user !== "function")
    throw invalid(
      "createHosts needs user, a function.",
      "Have it give the id of the request's user, or nothing.",
    );
  if (!options.servers || !["object", "function"].includes(typeof options.servers))
    throw invalid(
      "createHosts needs servers.",
      "Give an object of them by key, or a function of the user that does.",
    );
  for (const limit of [options.idleMs, options.mostHosts])
    if (limit !== undefined && !(limit >= 1))
      throw invalid("idleMs and mostHosts must be at least 1.", "Leave them out.");
  guardedStore(options.store);
}

/** An object such as a session would make every user "[object Object]". */
function idOrNothing(user: unknown): string | undefined {
  if ((typeof user === "string" && user !== "") || Number.isSafeInteger(user)) return String(user);
  if (!user) return undefined;
  throw invalid("user must give an id, as a text or a whole number.", "Give the id, and not the whole user.");
}

function idOf(user: unknown): string {
  const id = idOrNothing(user);
  if (id !== undefined) return id;
  const { code, message, hint } = NOT_SIGNED_IN;
  throw Object.assign(new CasementError(code, message, hint), { status: 401 });
}

/** Makes a host for each user and server when it is needed, and closes it when it is idle. */
export function createHosts(options: HostsOptions): Hosts {
  checkOptions(options);
  const { store, wasm, allowedOrigins, idleMs = 600_000, mostHosts = 10_000 } = options;
  const report = reporterOf(options);
  // That a user has yet to sign in is no news for whoever runs the product.
  const onDiagnostic: typeof report = (diagnostic) => void (needsSignIn(diagnostic) || report(diagnostic));
  // An older secret that is no longer set leaves a gap in the list.
  const [newest, ...older] = [options.secret].flat();
  const secret = secretsOf([newest, ...older.filter(Boolean)]);
  for (const unknown of unknownOptions("createHosts", options, OPTIONS)) onDiagnostic(unknown);
  const pool = new Pool(JSON.stringify(secret), { hosts: mostHosts, idleMs });
  let isClosed = false;
  // The first request need not wait for it, and reports any failure.
  loadCore(wasm).catch(() => {});

  /** Where the servers depend on the user, the user may have chosen the address. */
  const guardOf = (own: ServerOptions): Pick<ServerOptions, "privateNetworks"> =>
    typeof options.servers === "function" && own?.url !== undefined
      ? { privateNetworks: own.privateNetworks ?? [] }
      : {};

  async function userOf(request: Request): Promise<string | undefined> {
    let user: unknown;
    try {
      user = await options.user(request);
    } catch (cause) {
      // Its message may quote a credential.
      const message = `The option user threw ${cause instanceof TypeError ? "a TypeError" : "an error"}.`;
      const hint =
        "It gets a standard Request, which has headers and no cookies or session. See this error's cause.";
      throw makeError("route-failed", message, hint, cause);
    }
    return idOrNothing(user);
  }

  async function serversOf(user: string): Promise<Map<string, ServerHostOptions>> {
    const servers = typeof options.servers === "function" ? await options.servers(user) : options.servers;
    const entries = Object.entries(servers ?? {}).map(([key, own]): [string, ServerHostOptions] => [
      key,
      {
        server: { id: key, name: key },
        elicitation: {},
        allowedOrigins,
        onDiagnostic,
        ...own,
        ...guardOf(own),
      },
    ]);
    return new Map(entries);
  }

  async function hostOf(user: string, key: string, own: ServerHostOptions): Promise<ServerHost> {
    if (isClosed) throw new CasementError("host-closed", "These hosts have been closed.", "Create others.");
    return pool.host(key, own, { user, secret, store, wasm });
  }

  function list(request: Request, user: string, servers: Map<string, ServerHostOptions>): Response {
    const named = [...servers].map(([key, { server }]) => ({
      key,
      id: server?.id ?? key,
      name: server?.name ?? key,
    }));
    const body: ServerList = { version: 1, user, servers: named };
    return new Response(JSON.stringify(body), {
      headers: baseHeaders(corsOriginOf(request, allowedOrigins)),
    });
  }

  async function hostOfCallback(request: Request, key: string): Promise<ServerHost | undefined> {
    const user = (await userOf(request)) ?? (await userWhoBegan(request, secret));
    if (user === undefined) return undefined;
    const own = (await serversOf(user)).get(key);
    return own && hostOf(user, key, own);
  }

  async function route(request: Request): Promise<Response> {
    // A preflight carries no sign-in.
    if (request.method === "OPTIONS") return turnAway(request, 401, NOT_SIGNED_IN, allowedOrigins);
    const query = new URL(request.url).searchParams;
    const [key, step] = [query.get(SERVER_PARAMETER), query.get(OAUTH_PARAMETER)];
    if (step === "client") return clientDocument(request, key ?? "");
    if (step === "callback") return finishSignIn(request, await hostOfCallback(request, key ?? ""));
    const user = idOf(await userOf(request));
    const servers = await serversOf(user);
    if (request.method === "GET" && ![SERVER_PARAMETER, "uri", "tool"].some((name) => query.has(name)))
      return list(request, user, servers);
    // Where there is one server, a page need not name it.
    const [chosen = ""] = key === null && servers.size === 1 ? servers.keys() : [key ?? undefined];
    const own = servers.get(chosen);
    if (!own)
      throw new CasementError(
        "server-unknown",
        "This user has no such server.",
        "Give the page the option route.",
      );
    const host = await hostOf(user, chosen, own);
    if (step === null) return host.handle(request);
    return answerPage(request, { host, user, key: chosen, secret: secret[0] as string });
  }

  return {
    async handle(request) {
      try {
        return await route(request);
      } catch (cause) {
        const status = statusOf(cause);
        if (status) return turnAway(request, status, cause as CasementError, allowedOrigins);
        const failure = makeError(
          "route-failed",
          "The route could not answer.",
          "See this error's cause, on the server.",
          cause,
        );
        onDiagnostic(cause instanceof CasementError ? cause : failure);
        return turnAway(request, 500, failure, allowedOrigins);
      }
    },
    async of(given) {
      const isObject = typeof given === "object" && given !== null;
      if (isObject && typeof given.headers?.get !== "function")
        throw invalid("hosts.of takes a standard Request or a user's id.", "Under Express, give the id.");
      const user = idOf(isObject ? await userOf(given) : given);
      const hosts = [...(await serversOf(user))].map(async ([key, own]) => [
        key,
        await hostOf(user, key, own),
      ]);
      return Object.fromEntries(await Promise.all(hosts));
    },
    close() {
      isClosed = true;
      return pool.close();
    },
  };
}

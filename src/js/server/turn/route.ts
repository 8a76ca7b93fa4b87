// The HTTP side of a chat's route, whichever loop answers it.
import { CasementError } from "../../shared/error.js";
import { unknownOptions, warn } from "../../shared/options.js";
import { refusalOf } from "../admission.js";
import { readBody } from "../body.js";
import type { Hosts } from "../hosts.js";
import { statusOf } from "../responses.js";
import { Transfers } from "../transfers.js";
import { watched } from "../watched.js";
import { foldersOf } from "./files.js";
import { hostsOf, type Servers } from "./toolbox.js";
import { TURN_OPTIONS, type TurnOptions, type TurnRequest } from "./turn.js";

export interface RouteOptions extends Omit<TurnOptions, "signal"> {
  /** The largest request. Default: 32 MiB. */
  bodyBytes?: number;
  /** What the user is told when the turn fails. An error's own message may quote a key. */
  errorText?(error: unknown): string;
}

export type Route = (request: Request) => Promise<Response>;

const OPTIONS = [...TURN_OPTIONS, "bodyBytes", "errorText"] as const;

const refuse = (status: number, text: string): Response =>
  new Response(text, { status, headers: { "x-content-type-options": "nosniff" } });

const isForUsers = (servers: Servers | Hosts): servers is Hosts =>
  typeof (servers as Partial<Hosts> | undefined)?.of === "function";

export function tellOperator(error: unknown, { onError }: Pick<TurnOptions, "onError">): void {
  if (onError) onError(error, undefined);
  else console.error("Casement: the turn failed.", error);
}

/** What the page may know of a failure in the product's own code. */
export function toldToUser(error: unknown, options: RouteOptions): string {
  tellOperator(error, options);
  return options.errorText?.(error) ?? "An error occurred.";
}

/** `answer` gets a request that is from this site, from a user, and within the limit. */
export function chatRoute(
  name: string,
  servers: Servers | Hosts,
  options: RouteOptions & { tools?: object },
  answer: (hosts: Servers, body: TurnRequest, signal: AbortSignal) => Promise<Response>,
): Route {
  const { bodyBytes = 32 * 2 ** 20 } = options;
  // A wrong option is reported now, and not at the first request.
  const [anyHost] = isForUsers(servers) ? [] : hostsOf(servers).values();
  for (const unknown of unknownOptions(name, options, OPTIONS)) (anyHost?.report ?? warn)(unknown);
  foldersOf(options.uploads);
  const transfersByHost = new WeakMap<object, Transfers>();

  /** A host is one user's, so nobody's stalled requests cost another user theirs. */
  function transfersOf(hosts: Servers): Transfers {
    const [owner = servers] = hostsOf(hosts).values();
    const transfers = transfersByHost.get(owner) ?? new Transfers();
    transfersByHost.set(owner, transfers);
    return transfers;
  }

  async function admit(request: Request): Promise<Response> {
    const refusal = await refusalOf(request);
    if (refusal) return refuse(refusal.status, refusal.message);
    const hosts = isForUsers(servers) ? await servers.of(request) : servers;
    const transfers = transfersOf(hosts);
    const text = await readBody(request, bodyBytes, transfers, request.signal);
    if (typeof text !== "string") return refuse(text.status, text.message);
    let body;
    try {
      body = JSON.parse(text);
    } catch {
      return refuse(400, "The request is not JSON.");
    }
    return watched(await answer(hosts, body, request.signal), transfers);
  }

  return async (request) => {
    try {
      return await admit(request);
    } catch (error) {
      if (error instanceof RangeError) return refuse(400, "The request is nested too deeply.");
      const status =
        error instanceof CasementError && error.code === "invalid-option" ? 400 : statusOf(error);
      if (status) return refuse(status, (error as CasementError).message);
      return refuse(500, request.signal.aborted ? "" : toldToUser(error, options));
    }
  };
}

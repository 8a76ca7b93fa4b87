// Threat: a user gives an address inside the product's own network, or a name that leads there, perhaps
// only the second time. So each request resolves its name once, every address is judged, and only those
// are dialled. No redirect is followed here. Cost: it needs Node's own modules, and uses no HTTP proxy.
import type { LookupAddress } from "node:dns";
import type { Agent, IncomingMessage } from "node:http";
import type { LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { CasementError } from "../shared/error.js";

type Network = ReturnType<typeof ipaddr.parseCIDR>;
export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** The only part of IPv6 that is given out. The rest has forms that embed an IPv4 address. */
const GLOBAL_IPV6 = "2000::/3";
const WITHOUT_BODY = [204, 205, 304];
const IDLE_SOCKET_MS = 4000;

function readNetworks(given: string[]): Network[] {
  try {
    return given.map((range) => ipaddr.parseCIDR(range));
  } catch {
    throw new CasementError(
      "invalid-option",
      "privateNetworks must be a list of ranges.",
      'Write each like "10.1.0.0/16".',
    );
  }
}

function isAllowed(text: string, networks: Network[]): boolean {
  const address = ipaddr.process(text);
  const isIn = ([base, bits]: Network): boolean =>
    base.kind() === address.kind() && (address as ipaddr.IPv6).match(base as ipaddr.IPv6, bits);
  const isPublic =
    address.range() === "unicast" && (address.kind() === "ipv4" || isIn(ipaddr.parseCIDR(GLOBAL_IPV6)));
  return isPublic || networks.some(isIn);
}

/** They are not imported, so that this entry still bundles for runtimes that lack them. */
function nodeModules() {
  const isNode =
    typeof globalThis.process?.getBuiltinModule === "function" &&
    /^(Node\.js|$)/.test(globalThis.navigator?.userAgent ?? "");
  if (!isNode) {
    throw new CasementError(
      "address-refused",
      "The server's address cannot be checked in this runtime.",
      "Use Node 20.16 or later, or give connect and guard the network yourself.",
    );
  }
  return {
    dns: process.getBuiltinModule("node:dns/promises"),
    http: process.getBuiltinModule("node:http"),
    https: process.getBuiltinModule("node:https"),
    Readable: process.getBuiltinModule("node:stream").Readable,
  };
}

function failed(cause: unknown): never {
  throw new TypeError("fetch failed", { cause });
}

async function allowedAddresses(
  { hostname }: URL,
  networks: Network[],
): Promise<[LookupAddress, ...LookupAddress[]]> {
  const name = hostname.replace(/^\[|\]$/g, "");
  // Node dials an address in the URL as it is, with no lookup.
  const [first, ...others] = ipaddr.isValid(name)
    ? [{ address: name, family: name.includes(":") ? 6 : 4 }]
    : await nodeModules().dns.lookup(name, { all: true }).catch(failed);
  if (first && [first, ...others].every(({ address }) => isAllowed(address, networks)))
    return [first, ...others];
  throw new CasementError(
    "address-refused",
    "The server's address is not on the public internet.",
    "If users may reach that network, name it in privateNetworks.",
  );
}

function responseOf(message: IncomingMessage): Response {
  const { statusCode: status = 0, headersDistinct } = message;
  const headers = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
    name,
    values.join(", "),
  ]);
  if (WITHOUT_BODY.includes(status)) {
    message.resume();
    return new Response(null, { status, headers });
  }
  // A body that is cut must fail as that of `fetch` does, for the core to know it.
  async function* body(): AsyncGenerator<Uint8Array> {
    try {
      yield* message;
    } catch (cause) {
      failed(cause);
    }
  }
  const { Readable } = nodeModules();
  const stream = Readable.from(body(), { objectMode: false }).once("close", () => message.destroy());
  return new Response(Readable.toWeb(stream) as ReadableStream, { status, headers });
}

/** A `fetch` for bodies of text that reaches only the public internet and `privateNetworks`. */
export function guardedFetch(privateNetworks: string[]): Fetch {
  const networks = readNetworks(privateNetworks);
  // Sockets that others have opened were never judged.
  const agents: Record<string, Agent> = {};
  return async (given, { method, headers, body, signal } = {}) => {
    const url = new URL(given);
    const client = nodeModules()[url.protocol === "https:" ? "https" : "http"];
    const addresses = await allowedAddresses(url, networks);
    const lookup: LookupFunction = (_name, { all }, found) =>
      all ? found(null, addresses) : found(null, addresses[0].address, addresses[0].family);
    const agent = (agents[url.protocol] ??= new client.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS }));
    const sent = { "user-agent": "casement", ...Object.fromEntries(new Headers(headers)) };
    const message = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = client.request(
        url,
        { method, headers: sent, agent, lookup, signal: signal ?? undefined },
        resolve,
      );
      request.on("error", reject).end(body?.toString());
    }).catch(failed);
    try {
      return responseOf(message);
    } catch (cause) {
      message.destroy();
      return failed(cause);
    }
  };
}

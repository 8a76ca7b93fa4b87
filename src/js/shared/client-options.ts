// Turns the options `client` and `connect` into the client that the core takes.
import { type Asking, callTool, type Client } from "./call-tool.js";
import { clientCapabilities, type Connecting, ELICITATION } from "./capabilities.js";
import { type Connection, reconnecting } from "./connect.js";
import { CasementError } from "./error.js";

/** A view and not a copy, since `whole` may be an instance. A member that becomes `undefined` is not listed. */
function withMembers<Whole extends object>(whole: Whole, members: Record<string, unknown>): Whole {
  return new Proxy({} as Whole, {
    get(_, key: string) {
      if (Object.hasOwn(members, key)) return members[key];
      const value = Reflect.get(whole, key);
      return typeof value === "function" ? value.bind(whole) : value;
    },
    ownKeys: () => Object.keys(whole).filter((key) => !Object.hasOwn(members, key) || members[key]),
    getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
  });
}

/** The options as the core takes them, and the connection that they ask for, if any. */
export function withConnection<Options extends { client?: unknown; connect?(host: Connecting): unknown }>(
  options: Options,
  asking: Asking,
  adapt = (client: unknown): unknown => client,
): [Options, Connection?] {
  const { connect, client: given } = options ?? {};
  const own = asking.isInPage ? {} : { elicitation: undefined };
  if (connect === undefined) {
    if (!given || (asking.isInPage && !asking.isDeclared)) return [options];
    const client = adapt(given) as Client;
    const call: Client["callTool"] = (params, callOptions) => callTool(client, params, callOptions, asking);
    const members = { callTool: call, assertCapabilityForMethod: undefined };
    const isOfficial = !!client.assertCapabilityForMethod;
    return [withMembers(options, { ...own, client: isOfficial ? withMembers(client, members) : client })];
  }
  if (typeof connect !== "function" || given) {
    throw new CasementError(
      "invalid-option",
      "connect must be a function, in place of client.",
      "Give one of the two.",
    );
  }
  const capabilities = { ...clientCapabilities, ...(asking.isDeclared && { elicitation: ELICITATION }) };
  const connection = reconnecting(async () => adapt(await connect.call(options, { capabilities })), asking);
  return [withMembers(options, { ...own, client: connection, connect: undefined }), connection];
}

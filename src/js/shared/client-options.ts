// Turns the options `client` and `connect` into the adapter that the core takes.
import { adapt, type Adapter } from "./adapter.js";
import { type Asking, callTool } from "./call-tool.js";
import { clientCapabilities, type Connecting, ELICITATION } from "./capabilities.js";
import { type Connection, type LossOf, reconnecting } from "./connect.js";
import { CasementError } from "./error.js";

interface ClientOptions {
  client?: unknown;
  connect?(host: Connecting): unknown;
}

/**
 * The adapter, and the connection behind it if the host makes its own. `convert` is for a client
 * whose methods have another form.
 */
export function adapterFor(
  options: ClientOptions,
  asking: Asking,
  lossOf: LossOf,
  convert = (client: unknown): unknown => client,
): [Adapter?, Connection?] {
  const { connect, client } = options ?? {};
  const withQuestions = (plain: unknown): Adapter | undefined =>
    adapt(plain, (asked, params, callOptions) => callTool(asked, params, callOptions, asking));
  if (connect === undefined) return [withQuestions(convert(client))];
  if (typeof connect !== "function" || client) {
    throw new CasementError(
      "invalid-option",
      "connect must be a function, in place of client.",
      "Give one of the two.",
    );
  }
  const capabilities = { ...clientCapabilities, ...(asking.isDeclared && { elicitation: ELICITATION }) };
  const connection = reconnecting(
    async () => convert(await connect.call(options, { capabilities })),
    withQuestions,
    lossOf,
  );
  return [connection, connection];
}

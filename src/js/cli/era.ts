// Connects in whichever era of the protocol a server speaks. The playground's page uses it too.
import { Client, type Implementation, type Transport } from "@modelcontextprotocol/client";
import { clientCapabilities, type Connecting } from "../shared/capabilities.js";

/** How a newer server refuses the older handshake: for its version, its headers or its method. */
export const HANDSHAKE_REFUSALS = [-32022, -32020, -32601];

/**
 * The older handshake goes first: a server of that era may hang or exit on the newer one's first
 * request, while a newer server refuses the handshake in a known way. `dial` is then called again.
 */
export async function connectInEitherEra(
  info: Implementation,
  dial: () => Transport,
  signal?: AbortSignal,
  capabilities: Connecting["capabilities"] = clientCapabilities,
): Promise<Client> {
  async function attempt(mode: "legacy" | "auto"): Promise<Client> {
    const client = new Client(info, { capabilities, versionNegotiation: { mode } });
    await client.connect(dial(), { signal });
    return client;
  }
  return attempt("legacy").catch((error) =>
    HANDSHAKE_REFUSALS.includes(error?.code) ? attempt("auto") : Promise.reject(error),
  );
}

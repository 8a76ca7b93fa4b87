// Connects in whichever era of the protocol a server speaks. The playground's page uses it too.
import { Client, type Implementation, type Transport } from "@modelcontextprotocol/client";
import { clientCapabilities, type Connecting } from "../shared/capabilities.js";

export const UNSUPPORTED_VERSION = -32022;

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
    error?.code === UNSUPPORTED_VERSION ? attempt("auto") : Promise.reject(error),
  );
}

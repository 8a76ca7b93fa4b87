// Connects in whichever era of the protocol suits a server. The playground's page uses it too.
import { Client, type Implementation, type Transport } from "@modelcontextprotocol/client";
import { clientCapabilities, type Connecting } from "../shared/capabilities.js";
import { inBestEra } from "../shared/era.js";

export interface EraTransport extends Transport {
  /** The server is over HTTP, and has given no session. */
  isSessionless?: boolean;
}

/** `dial` is called once for each attempt. */
export function connectInEitherEra(
  info: Implementation,
  dial: () => EraTransport,
  signal?: AbortSignal,
  capabilities: Connecting["capabilities"] = clientCapabilities,
): Promise<Client> {
  return inBestEra(async (mode) => {
    const client = new Client(info, { capabilities, versionNegotiation: { mode } });
    const transport = dial();
    await client.connect(transport, { signal });
    return { client, isSessionless: !!transport.isSessionless };
  });
}

// The option `url`, as the `connect` that it stands for.
import type { Client } from "@modelcontextprotocol/client";
import type { Connecting } from "../shared/capabilities.js";
import { inBestEra } from "../shared/era.js";
import { CasementError, makeError } from "../shared/error.js";
import { type Fetch, guardedFetch } from "./guarded-fetch.js";
import type { ServerHostOptions } from "./types.js";

/** The package's version, which the build fills in. */
declare const VERSION: string;

const HANDSHAKE_MS = 30_000;
const GOODBYE_MS = 1000;

const invalid = (message: string, hint: string): CasementError =>
  new CasementError("invalid-option", message, hint);

// An address and a header may hold keys, so no error quotes them.
function readUrl(given: string | URL): URL {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw invalid(
    "url must start with https:// or http://, and have no user or password.",
    "Give credentials in headers.",
  );
}

function readHeaders(given: ServerHostOptions["headers"]): Headers {
  try {
    return new Headers(given);
  } catch {
    throw invalid("headers has a name or a value that HTTP does not allow.", "Give an object of texts.");
  }
}

async function officialClient(): Promise<typeof import("@modelcontextprotocol/client")> {
  // Bundlers let an import be missing only inside `try`.
  try {
    return await import("@modelcontextprotocol/client");
  } catch (cause) {
    throw makeError(
      "invalid-option",
      "url needs the official MCP client.",
      "Run npm install @modelcontextprotocol/client.",
      cause,
    );
  }
}

async function connectTo(
  url: URL,
  headers: Headers,
  fetch: Fetch | undefined,
  { capabilities }: Connecting,
): Promise<Client> {
  const sdk = await officialClient();
  return inBestEra(async (mode) => {
    const client = new sdk.Client(
      { name: "Casement", version: VERSION },
      { capabilities, versionNegotiation: { mode } },
    );
    const transport = new sdk.StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch });
    const close = client.close.bind(client);
    // The client's own leaves the session on the server. Closing aborts a goodbye that gets no answer.
    client.close = async () => {
      const timer = setTimeout(() => void transport.close(), GOODBYE_MS);
      await transport.terminateSession().catch(() => {});
      clearTimeout(timer);
      await close();
    };
    await client.connect(transport, { timeout: HANDSHAKE_MS });
    return { client, isSessionless: !transport.sessionId };
  });
}

/** The same options, with `connect` in place of `url` and what goes with it. */
export function withUrlAsConnect(options: ServerHostOptions): ServerHostOptions {
  const { url, headers, privateNetworks, ...others } = options ?? {};
  if (url === undefined) {
    if (headers || privateNetworks)
      throw invalid("headers and privateNetworks are for url.", "Give url, or leave them out.");
    return options;
  }
  if (others.client || others.connect)
    throw invalid("url takes the place of client and connect.", "Give one of the three.");
  const fetch = privateNetworks === undefined ? undefined : guardedFetch(privateNetworks);
  // A user may have typed these, so they are read only on connecting, where they fail this server alone.
  return { ...others, connect: async (host) => connectTo(readUrl(url), readHeaders(headers), fetch, host) };
}

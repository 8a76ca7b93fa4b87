// The option `url`, as the `connect` that it stands for.
import type { Client } from "@modelcontextprotocol/client";
import type { Connecting } from "../shared/capabilities.js";
import { inBestEra } from "../shared/era.js";
import { CasementError } from "../shared/error.js";
import { type Fetch, guardedFetch } from "./guarded-fetch.js";
import { officialClient } from "./official-client.js";
import { Account, type StoredAccount, withHeaders } from "./sign-in/account.js";
import type { Vault } from "./sign-in/vault.js";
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

async function connectTo(url: URL, fetch: Fetch, { capabilities }: Connecting): Promise<Client> {
  const sdk = await officialClient();
  return inBestEra(async (mode) => {
    const client = new sdk.Client(
      { name: "Casement", version: VERSION },
      { capabilities, versionNegotiation: { mode } },
    );
    const transport = new sdk.StreamableHTTPClientTransport(url, { fetch });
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

/** Where one user's sign-in to this address is kept. */
export type VaultFor = (url: URL) => Promise<Vault<StoredAccount>>;

export interface Remote {
  /** The same, with `connect` in place of `url` and what goes with it. */
  options: ServerHostOptions;
  account?(): Promise<Account | undefined>;
}

/** With no `vaultFor`, nobody can sign in. */
export function readRemote(given: ServerHostOptions, vaultFor?: VaultFor): Remote {
  const { url, headers, privateNetworks, oauth, ...others } = given ?? {};
  if (url === undefined) {
    if (headers || privateNetworks || oauth)
      throw invalid("headers, privateNetworks and oauth are for url.", "Give url, or leave them out.");
    return { options: given };
  }
  if (others.client || others.connect)
    throw invalid("url takes the place of client and connect.", "Give one of the three.");
  if (oauth && !vaultFor) throw invalid("oauth is for a server of createHosts.", "Use createHosts.");
  const plain: Fetch =
    privateNetworks === undefined ? (address, init) => fetch(address, init) : guardedFetch(privateNetworks);

  // A user may have typed these, so they are read only on connecting, where they fail this server alone.
  async function open(address: string | URL): Promise<{ server: URL; fetch: Fetch; account?: Account }> {
    const [server, own] = [readUrl(address), readHeaders(headers)];
    const fetch = withHeaders(server, own, plain);
    if (!vaultFor || oauth === false || own.has("authorization")) return { server, fetch };
    const account = new Account(server, await vaultFor(server), fetch, oauth);
    return { server, fetch: account.fetch, account };
  }
  let opening: ReturnType<typeof open> | undefined;
  const opened = (): ReturnType<typeof open> => (opening ??= open(url));
  const connect = async (host: Connecting): Promise<Client> => {
    const { server, fetch } = await opened();
    return connectTo(server, fetch, host);
  };
  return { options: { ...others, connect }, account: async () => (await opened()).account };
}

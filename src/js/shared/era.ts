// Which era of the protocol to speak with a server.

/** How a newer server refuses the older handshake: for its version, its headers or its method. */
export const HANDSHAKE_REFUSALS = [-32022, -32020, -32601];
/** The same, where the client gives only the status of such an answer. */
const REFUSING_STATUSES = [400, 404];

export interface Attempt<Client> {
  client: Client;
  /** It is over HTTP, and the server gave no session. */
  isSessionless: boolean;
}

/**
 * The older handshake goes first. A server of that era may hang or exit on the newer one's first
 * request, and some that speak both can ask the user only in the older. But without a session a server
 * cannot ask in that era, nor say that its lists have changed, so it is then offered the newer.
 */
export async function inBestEra<Client extends { close(): Promise<void> }>(
  attempt: (mode: "legacy" | "auto") => Promise<Attempt<Client>>,
): Promise<Client> {
  let older: Attempt<Client>;
  try {
    older = await attempt("legacy");
  } catch (error) {
    const { code, status } = Object(error);
    if (!HANDSHAKE_REFUSALS.includes(code) && !REFUSING_STATUSES.includes(status)) throw error;
    return (await attempt("auto")).client;
  }
  if (!older.isSessionless) return older.client;
  await older.client.close();
  return (await attempt("auto").catch(() => attempt("legacy"))).client;
}

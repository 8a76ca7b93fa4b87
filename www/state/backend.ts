// Every request to the playground's own server.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { type PlaygroundConfig, TOKEN_HEADER } from "../../src/js/cli/dev-config.js";
import { clientCapabilities } from "../../src/js/page/core/index.js";

/** The package's version, which the build fills in. */
declare const VERSION: string;
export const hostInfo = { name: "Casement playground", version: VERSION };

/** A srcdoc frame can inherit its page's URL, so the token leaves it before any widget exists. */
function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  sessionStorage.setItem(TOKEN_HEADER, token);
  history.replaceState(null, "", location.pathname);
  return true;
}

takeToken();
// The link of a new run, opened in the same tab, changes only the fragment.
addEventListener("hashchange", () => takeToken() && location.reload());
const headers = { [TOKEN_HEADER]: sessionStorage.getItem(TOKEN_HEADER) ?? "" };

export async function loadConfig(): Promise<PlaygroundConfig> {
  const response = await fetch("/config", { headers });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** `onLost` is told when the server or the playground has stopped, which the SDK only retries. */
export async function connect(sourceId: string, signal: AbortSignal, onLost: () => void): Promise<Client> {
  const watchedFetch: typeof fetch = async (input, init) => {
    const answer = fetch(input, init);
    const isLost = await answer.then(
      ({ status }) => status === 404,
      () => !init?.signal?.aborted,
    );
    if (isLost && !signal.aborted) onLost();
    return answer;
  };
  const client = new Client(hostInfo, { capabilities: clientCapabilities });
  const url = new URL(`/mcp/${sourceId}`, location.href);
  signal.addEventListener("abort", () => void client.close());
  const transport = new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch: watchedFetch });
  await client.connect(transport, { signal });
  return client;
}

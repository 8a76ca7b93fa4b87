// Every request to the playground's own server.
import type { Client } from "@modelcontextprotocol/client";
import {
  type Ending,
  MESSAGE_BYTES,
  MESSAGE_MIB,
  type PlaygroundConfig,
  type PlaygroundEvent,
  SOCKET_PROTOCOL,
  TOKEN_HEADER,
} from "../../src/js/cli/dev-config.js";
import { connectInEitherEra, type EraTransport } from "../../src/js/cli/era.js";
import { clientCapabilities, ELICITATION } from "../../src/js/shared/capabilities.js";
import { followLists } from "../../src/js/shared/follow-lists.js";

/** The package's version, which the build fills in. */
declare const VERSION: string;
export const hostInfo = { name: "Casement playground", version: VERSION };

/** A srcdoc frame can inherit its page's URL, so the token leaves it before any widget exists. */
function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  sessionStorage.setItem(TOKEN_HEADER, token);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

takeToken();
// The link of a new run, opened in the same tab, changes only the fragment.
addEventListener("hashchange", () => takeToken() && location.reload());
export const token = sessionStorage.getItem(TOKEN_HEADER) ?? "";

export async function loadConfig(): Promise<PlaygroundConfig> {
  const response = await fetch("/config", { headers: { [TOKEN_HEADER]: token } });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const openSocket = (path: string): WebSocket =>
  new WebSocket(`ws://${location.host}${path}`, [SOCKET_PROTOCOL, token]);

export function listen(onEvent: (event: PlaygroundEvent) => void): void {
  openSocket("/events").addEventListener("message", ({ data }) => onEvent(JSON.parse(data)));
}

/** `onEnd` is told why it ended, unless the page itself closed it. */
function dial(sourceId: string, signal: AbortSignal, onEnd: (ending: Ending) => void): EraTransport {
  let isDismissed = false;
  const socket = openSocket(`/mcp/${sourceId}`);
  let ending: Ending = { reason: "The playground has stopped. Start it again, and open its new link." };
  const transport: EraTransport = {
    start: () =>
      new Promise((opened, failed) => {
        socket.addEventListener("open", () => opened());
        socket.addEventListener("close", () => failed(new Error(ending.reason)));
      }),
    async send(message) {
      const text = new TextEncoder().encode(JSON.stringify(message));
      if (text.length > MESSAGE_BYTES)
        throw new Error(`The playground sends no message of more than ${MESSAGE_MIB} MiB.`);
      socket.send(text);
    },
    close: async () => ((isDismissed = true), socket.close()),
  };
  socket.addEventListener("message", ({ data }) => {
    const message = JSON.parse(data);
    if (message.jsonrpc) transport.onmessage?.(message);
    else if (message.isSessionless) transport.isSessionless = true;
    else ending = message.ending;
  });
  socket.addEventListener("close", () => {
    if (!signal.aborted && !isDismissed) onEnd(ending);
    transport.onclose?.();
  });
  signal.addEventListener("abort", () => socket.close());
  return transport;
}

/** The connection lasts until `signal` aborts, or until `onEnd` is told why it did not. */
export async function connect(
  sourceId: string,
  signal: AbortSignal,
  onEnd: (ending: Ending) => void,
): Promise<Client> {
  const capabilities = { ...clientCapabilities, elicitation: ELICITATION };
  const client = await connectInEitherEra(
    hostInfo,
    () => dial(sourceId, signal, onEnd),
    signal,
    capabilities,
  );
  void followLists(client, signal, () => {
    void client.fallbackNotificationHandler?.({ method: "notifications/tools/list_changed" });
  });
  return client;
}

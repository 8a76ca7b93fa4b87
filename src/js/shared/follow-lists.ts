// A server sends news of its lists over a stream, and what changes while that is cut goes unheard.
import type { Offers } from "./adapter.js";
import { pause } from "./pause.js";
import { retryWait } from "./retry.js";

export const LISTS = ["tools", "resources", "prompts"];

const FIRST_PAUSE_MS = 500;
/** A stream that ends sooner than this counts as a failure. */
const STEADY_MS = 10_000;
const UNKNOWN_METHOD = -32601;

export interface ListeningClient {
  getProtocolEra?(): string | undefined;
  onerror?(error: Error): void;
  getServerCapabilities?(): object | undefined;
  listen?(filter: object, options: { signal: AbortSignal }): Promise<{ closed: Promise<unknown> }>;
}

/** Before protocol 2026-07-28 the client keeps the stream itself, and only its errors tell of a cut. */
function hearOfCuts(client: ListeningClient, onMissed: () => void): void {
  const { onerror } = client;
  client.onerror = (error) => {
    if (/^(SSE stream disconnected|Failed to reconnect)/.test(error?.message)) onMissed();
    onerror?.(error);
  };
}

/** Listens until `signal` aborts. `onMissed` runs at each end of a gap. It never rejects. */
export async function followLists(
  client: ListeningClient,
  signal: AbortSignal,
  onMissed: () => void,
): Promise<void> {
  if (client.getProtocolEra?.() !== "modern" || !client.listen) return hearOfCuts(client, onMissed);
  const offers = (client.getServerCapabilities?.() ?? {}) as Offers;
  const changing = LISTS.filter((list) => offers[list]?.listChanged);
  const filter = Object.fromEntries(changing.map((list) => [`${list}ListChanged`, true]));
  for (let failures = 0, isAgain = false; changing.length > 0 && !signal.aborted; isAgain = true) {
    try {
      const { closed } = await client.listen(filter, { signal });
      const openedAt = Date.now();
      if (isAgain) onMissed();
      await closed;
      onMissed();
      if (Date.now() - openedAt > STEADY_MS) failures = 0;
    } catch (error) {
      if (Object(error).code === UNKNOWN_METHOD) return;
    }
    await pause(retryWait(failures++, FIRST_PAUSE_MS), signal).catch(() => {});
  }
}

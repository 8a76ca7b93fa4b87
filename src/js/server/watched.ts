// A turn goes on whether or not its reply is read, so the reply would pile up where nothing counts it.
import type { Transfer, Transfers } from "./transfers.js";

/** A larger piece would sit in a socket's buffer, and count as read. */
const CHUNK_BYTES = 64 * 1024;

/** The same response. What is not yet read of it counts as a transfer, and cutting that stops the turn. */
export function watched(response: Response, transfers: Transfers): Response {
  if (!response.body) return response;
  const source = response.body.getReader();
  let stream: ReadableStreamDefaultController<Uint8Array>;
  let unread: Uint8Array[] = [];
  let bytes = 0;
  let transfer: Transfer | undefined;
  let isWanted = false;
  /** How the source ended, which the reader learns after all that came before it. */
  let finish: (() => void) | undefined;
  let isCancelled = false;

  function cancel(): void {
    isCancelled = true;
    unread = [];
    transfer?.end();
    source.cancel().catch(() => {});
  }

  function cut(): void {
    cancel();
    stream.error(new Error("The reply was not read in time."));
  }

  function flush(): void {
    if (isCancelled || !isWanted) return;
    const chunk = unread.shift();
    if (!chunk) return finish?.();
    isWanted = false;
    bytes -= chunk.length;
    stream.enqueue(chunk);
    transfer?.moved(bytes);
    if (unread.length > 0) return;
    // A reader that has caught up waits for the model, and that is no stall.
    transfer?.end();
    transfer = undefined;
  }

  async function drain(): Promise<void> {
    for (let next = await source.read(); !next.done && !isCancelled; next = await source.read()) {
      for (let at = 0; at < next.value.length; at += CHUNK_BYTES)
        unread.push(next.value.slice(at, at + CHUNK_BYTES));
      bytes += next.value.length;
      flush();
      if (transfer) transfer.grew(bytes);
      else if (unread.length > 0) transfer = transfers.start(bytes, cut);
    }
  }

  const body = new ReadableStream<Uint8Array>(
    {
      start: (controller) => void (stream = controller),
      pull() {
        isWanted = true;
        flush();
      },
      cancel,
    },
    { highWaterMark: 0 },
  );
  // In one step, or a read that came between the two would end the stream a second time.
  function endWith(end: () => void): void {
    finish = end;
    flush();
  }
  drain().then(
    () => endWith(() => stream.close()),
    (error) => endWith(() => stream.error(error)),
  );
  return new Response(body, response);
}

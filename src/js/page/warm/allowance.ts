// What warming may take of the network. All the hosts of a page share it.

/** What was read ahead is kept for this long, and counts against the allowance meanwhile. */
export const WARM_MS = 60_000;
const MOST_BYTES = 2_000_000;
/** A server that hangs holds up the others for no longer. */
const MOST_WAIT_MS = 10_000;

let spent = 0;
let line: Promise<unknown> = Promise.resolve();

/** Runs one piece of work at a time, so that the page keeps its other connections. */
export function inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
  const done = line.then(work);
  line = done.catch(() => {});
  return done;
}

/** Sends a request at a low priority. Its body fails where it passes the allowance. */
export async function gently(send: (init: RequestInit) => Promise<Response>): Promise<Response> {
  if (spent > MOST_BYTES) throw new RangeError("The allowance is spent.");
  const response = await send({ priority: "low", signal: AbortSignal.timeout(MOST_WAIT_MS) });
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      const { length } = chunk;
      spent += length;
      setTimeout(() => (spent -= length), WARM_MS);
      if (spent > MOST_BYTES) throw new RangeError("The allowance is spent.");
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(meter), response);
}

// Over HTTP/1.1 a browser opens six connections to an origin. Calls can be slow, so they get four, and
// the chat's stream and the page's own requests keep two.
const MOST_CALLS = 4;

/** For each origin, the calls that have a place and then those that wait for one. */
const lines = new Map<string, (() => void)[]>();

function isScarce(url: URL): boolean {
  if (url.protocol !== "https:") return true;
  const entries = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
  return (entries as PerformanceResourceTiming[]).some(
    ({ name, nextHopProtocol }) => name.startsWith(`${url.origin}/`) && nextHopProtocol?.startsWith("http/1"),
  );
}

/** Runs `call` once it has a place. A call that is cancelled while it waits is never sent. */
export async function inPlace<Value>(
  address: string,
  signal: AbortSignal | undefined,
  call: () => Promise<Value>,
): Promise<Value> {
  const url = typeof document === "undefined" ? undefined : new URL(address, document.baseURI);
  if (!url?.protocol.startsWith("http") || !isScarce(url)) return call();
  const line = lines.get(url.origin) ?? [];
  lines.set(url.origin, line);
  let wake!: () => void;
  const turn = new Promise<void>((resolve) => (wake = resolve));
  signal?.throwIfAborted();
  signal?.addEventListener("abort", wake);
  if (line.push(wake) <= MOST_CALLS) wake();
  try {
    await turn;
    signal?.throwIfAborted();
    return await call();
  } finally {
    signal?.removeEventListener("abort", wake);
    line.splice(line.indexOf(wake), 1);
    line[MOST_CALLS - 1]?.();
  }
}

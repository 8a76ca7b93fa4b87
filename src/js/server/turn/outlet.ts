/** Where a turn writes its reply. A page that has hung up stops the turn, and fails no write. */
export interface Outlet<Chunk> {
  /** Aborts when the reader cancels, or the given signal aborts. */
  signal: AbortSignal;
  write(chunk: Chunk): void;
  close(): void;
}

export function outletOf<Chunk>(writable: WritableStream<Chunk>, signal?: AbortSignal): Outlet<Chunk> {
  const [writer, hangUp] = [writable.getWriter(), new AbortController()];
  writer.closed.catch(() => hangUp.abort());
  return {
    signal: signal ? AbortSignal.any([signal, hangUp.signal]) : hangUp.signal,
    write: (chunk) => void writer.write(chunk).catch(() => {}),
    close: () => void writer.close().catch(() => {}),
  };
}

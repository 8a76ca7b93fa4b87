import type { ServerHost } from "casement/server";

export interface Connection {
  host: ServerHost;
  close(): Promise<void>;
}

/**
 * One connection for each key, such as a user and a server. One that nobody has asked for in `idleMs`
 * is closed, so keep that above the length of a turn.
 */
export class Connections {
  #idleMs: number;
  #open = new Map<string, { connection: Promise<Connection>; timer: NodeJS.Timeout }>();

  constructor({ idleMs }: { idleMs: number }) {
    this.#idleMs = idleMs;
  }

  /** `connect` calls `onLost` if the connection ends, and the next request then makes a new one. */
  async host(key: string, connect: (onLost: () => void) => Promise<Connection>): Promise<ServerHost> {
    let entry = this.#open.get(key);
    if (!entry) {
      const end = (): void => void (this.#open.get(key) === entry && this.end(key));
      entry = { connection: connect(end), timer: setTimeout(end, this.#idleMs) };
      entry.connection.catch(end);
      this.#open.set(key, entry);
    }
    entry.timer.refresh();
    return (await entry.connection).host;
  }

  async end(key: string): Promise<void> {
    const entry = this.#open.get(key);
    this.#open.delete(key);
    clearTimeout(entry?.timer);
    await entry?.connection.then((connection) => connection.close()).catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((key) => this.end(key)));
  }
}

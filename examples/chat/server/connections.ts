import type { ServerHost } from "casement/server";

/**
 * One server host for each key, such as a user and a server. One that nobody has asked for in `idleMs`
 * is closed, and its connection with it, so keep that above the length of a turn.
 */
export class Connections {
  #idleMs: number;
  #open = new Map<string, { host: Promise<ServerHost>; timer: NodeJS.Timeout }>();

  constructor({ idleMs }: { idleMs: number }) {
    this.#idleMs = idleMs;
  }

  host(key: string, create: () => Promise<ServerHost>): Promise<ServerHost> {
    let entry = this.#open.get(key);
    if (!entry) {
      const end = (): void => void (this.#open.get(key) === entry && this.end(key));
      entry = { host: create(), timer: setTimeout(end, this.#idleMs) };
      entry.host.catch(end);
      this.#open.set(key, entry);
    }
    entry.timer.refresh();
    return entry.host;
  }

  async end(key: string): Promise<void> {
    const entry = this.#open.get(key);
    this.#open.delete(key);
    clearTimeout(entry?.timer);
    await entry?.host.then((host) => host.close()).catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((key) => this.end(key)));
  }
}

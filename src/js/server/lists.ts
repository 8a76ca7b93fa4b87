import type { Answer, ListVersions } from "../shared/route.js";
import { shortDigest } from "../shared/bytes.js";

/** The core may renew its tool list with no notification, when the server gave it a lifetime. */
const RECHECK_MS = 1000;

/**
 * Versions of the server's lists, by which a page learns of a change. The tools' version is a hash,
 * so every instance gives the same one. The other lists are not cached, and so cannot be hashed:
 * each notification about them gives a new random version.
 */
export class Lists {
  #listTools: () => Promise<Answer>;
  #tools?: { version: Promise<string | undefined>; until: number };
  #notified: ListVersions = {};

  constructor(listTools: () => Promise<Answer>) {
    this.#listTools = listTools;
  }

  async versions(): Promise<ListVersions> {
    if (!this.#tools || this.#tools.until < Date.now()) {
      this.#tools = { version: this.#hashTools(), until: Date.now() + RECHECK_MS };
    }
    return { tools: await this.#tools.version, ...this.#notified };
  }

  /** An answer that is ready does not wait long for a list that hangs. */
  #hashTools(): Promise<string | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => resolve(undefined), RECHECK_MS);
      void this.#listTools()
        .then(({ result }) => result && shortDigest(JSON.stringify({ ...result, ttlMs: undefined })))
        .catch(() => undefined)
        .then((version) => {
          clearTimeout(timer);
          resolve(version);
        });
    });
  }

  changed(list: keyof ListVersions): void {
    if (list === "tools") this.#tools = undefined;
    else this.#notified[list] = crypto.randomUUID();
  }
}

export const LIST_OF_NOTIFICATION = new Map<unknown, keyof ListVersions>([
  ["notifications/tools/list_changed", "tools"],
  ["notifications/resources/list_changed", "resources"],
  ["notifications/resources/updated", "resources"],
  ["notifications/prompts/list_changed", "prompts"],
]);

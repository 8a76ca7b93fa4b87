// One encrypted value in the store, which several instances may change at once.
import { decrypt, encrypt, type Encrypted } from "../../shared/cipher.js";
import { change } from "../store/change.js";
import { storeFailed } from "../store/guarded.js";
import type { Store } from "../store/types.js";

const VERSION = 1;
/** Counted from the last change. A refresh of the token is one. */
const KEPT_MS = 400 * 24 * 3_600_000;

type Envelope = Encrypted & { version: number; key: string };
export type VaultKey = { id: string; signs: string };

export class Vault<Value extends object> {
  #store: Store;
  #name: string;
  #subject: string;
  #keys: VaultKey[];

  /** A value that was written for another `subject` counts as empty. The first key encrypts, and any opens. */
  constructor(store: Store, name: string, subject: string, keys: VaultKey[]) {
    this.#store = store;
    this.#name = name;
    this.#subject = subject;
    this.#keys = keys;
  }

  async read(): Promise<Partial<Value>> {
    return (await this.#open(await this.#store.get(this.#name))) ?? {};
  }

  /**
   * Resolves to the value that it replaced. `next` may run again, and gives nothing to leave the value as
   * it is. `isLocked`: there is one under a secret that this instance lacks.
   */
  async change(
    next: (value: Partial<Value>, isLocked: boolean) => Partial<Value> | undefined,
  ): Promise<Partial<Value> | undefined> {
    const { id, signs } = this.#keys[0] as VaultKey;
    let replaced: Partial<Value> | undefined;
    await change(this.#store, this.#name, async ({ text }) => {
      const before = await this.#open(text);
      const value = next(before ?? {}, !before);
      replaced = value && (before ?? {});
      if (!value) return undefined;
      const sealed = await encrypt({ subject: this.#subject, value }, signs);
      const envelope: Envelope = { version: VERSION, key: id, ...sealed };
      return { text: JSON.stringify(envelope), expiresAt: Date.now() + KEPT_MS };
    });
    return replaced;
  }

  async #open(text: string | undefined): Promise<Partial<Value> | undefined> {
    if (text === undefined) return {};
    const envelope: Envelope = JSON.parse(text);
    if (envelope.version !== VERSION) throw storeFailed(new Error("It holds a later version's sign-in."));
    const key = this.#keys.find(({ id }) => id === envelope.key);
    if (!key) return undefined;
    const { subject, value } = Object(await decrypt(envelope, key.signs));
    return subject === this.#subject ? value : {};
  }
}

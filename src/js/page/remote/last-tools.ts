import { needsSignIn } from "../../shared/sign-in.js";

/** A host lets only a listed tool be called, so the last list stands in until the user has signed in again. */
export class LastTools {
  #pages = new Map<unknown, object>();

  async list<Page extends object>({ cursor }: { cursor?: string }, ask: () => Promise<Page>): Promise<Page> {
    try {
      const page = await ask();
      if (cursor === undefined) this.forget();
      this.#pages.set(cursor, page);
      return page;
    } catch (error) {
      if (!needsSignIn(error) || !this.#pages.has(cursor)) throw error;
      return { ...this.#pages.get(cursor), ttlMs: 0 } as Page;
    }
  }

  forget(): void {
    this.#pages.clear();
  }
}

/** One holder at a time for each name, in the order of asking. Several instances would need the database's locks. */
export class Locks {
  #last = new Map<string, Promise<void>>();

  /** Gives the way to release it. */
  async take(name: string): Promise<() => void> {
    const before = this.#last.get(name);
    let release!: () => void;
    const held = new Promise<void>((resolve) => (release = resolve));
    this.#last.set(name, held);
    void held.then(() => this.#last.get(name) === held && this.#last.delete(name));
    await before;
    return release;
  }
}

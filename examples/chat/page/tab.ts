// What one tab keeps of a chat, so that a reload or a change of chats loses nothing that was typed.
export interface Kept {
  draft: string;
  /** The user's messages that the server is not known to have. */
  unsent: { id: string; text: string }[];
  /** The last turn that this tab started. */
  turnId?: string;
}

export class Tab {
  kept: Kept = { draft: "", unsent: [] };
  #name: string;

  constructor(chatId: string) {
    this.#name = `example-chat-tab:1:${chatId}`;
    try {
      Object.assign(this.kept, JSON.parse(sessionStorage.getItem(this.#name) ?? "{}"));
    } catch {
      // Storage is blocked.
    }
  }

  keep(changes: Partial<Kept>): void {
    Object.assign(this.kept, changes);
    try {
      sessionStorage.setItem(this.#name, JSON.stringify(this.kept));
    } catch {
      // Storage is blocked, or full.
    }
  }

  forgetSent(stored: { id: string }[]): void {
    this.keep({ unsent: this.kept.unsent.filter(({ id }) => !stored.some((known) => known.id === id)) });
  }

  /** The chat may have moved on since, so the user sends them again. */
  unsentToDraft(): void {
    const { unsent, draft } = this.kept;
    this.keep({ unsent: [], draft: [...unsent.map(({ text }) => text), draft].filter(Boolean).join("\n") });
  }
}

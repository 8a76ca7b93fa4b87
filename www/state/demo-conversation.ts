import type { Diagnostic } from "../../src/js/page/core/index.js";
import { Conversation } from "./conversation.js";
import { append, toDiagnostic, Turn } from "./turn.js";

interface Playing {
  setTheme(theme: "light" | "dark"): void;
  close(): unknown;
}

interface Demo {
  play(
    container: Element,
    options: {
      theme: "light" | "dark";
      sandboxUrl?: string;
      onMessage(text: string): void;
      onDiagnostic(diagnostic: Diagnostic): void;
    },
  ): Promise<Playing>;
}

/** A recorded stream that stands in for a model writing a widget. */
export class DemoConversation extends Conversation {
  #playing?: Promise<Playing | undefined>;

  get #theme(): "light" | "dark" {
    const { theme } = this.around.settings;
    if (theme !== "system") return theme;
    return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  }

  async tryOut(): Promise<void> {
    const turn = new Turn(this.source.title, {});
    turn.running = false;
    this.turns = [];
    const playing = (this.#playing = this.close().then(() => this.#play(turn)));
    this.add(turn);
    turn.abort.signal.addEventListener("abort", async () => (await playing)?.close());
    await playing;
  }

  async #play(turn: Turn): Promise<Playing | undefined> {
    const noted = <Entry>(list: Entry[], entry: Entry): void => {
      append(list, entry);
      this.around.changed();
    };
    try {
      const demo: Demo = await import(this.source.demo as string);
      return await demo.play(turn.container, {
        theme: this.#theme,
        sandboxUrl: this.around.sandboxUrl,
        onMessage: (text) => noted(turn.notes, { kind: "message", text }),
        onDiagnostic: (diagnostic) => noted(turn.diagnostics, diagnostic),
      });
    } catch (error) {
      turn.failure = toDiagnostic(error);
      this.around.changed();
    }
  }

  applyContext(): void {
    void this.#playing?.then((playing) => playing?.setTheme(this.#theme));
  }

  async rebuild(): Promise<void> {
    if (this.turns.length > 0) await this.tryOut();
  }

  async close(): Promise<void> {
    await (await this.#playing)?.close();
  }
}

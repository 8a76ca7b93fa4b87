import { explain } from "../../src/js/cli/explain.js";
import type { Playing, PlayOptions } from "../demos/scripted.js";
import { Conversation } from "./conversation.js";
import { append, Turn } from "./turn.js";

interface Demo {
  play(container: Element, options: PlayOptions): Promise<Playing>;
}

/** A recorded stream that stands in for a model writing a widget. It stays in the page once it has played. */
export class DemoConversation extends Conversation {
  #playing: Promise<Playing | undefined> = Promise.resolve(undefined);

  get #theme(): "light" | "dark" {
    const { theme } = this.around.settings;
    if (theme !== "system") return theme;
    return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  }

  async tryOut(): Promise<void> {
    const turn = new Turn(this.source.title, {});
    this.turns = [];
    const playing = (this.#playing = this.#play(turn, this.#playing));
    this.add(turn);
    turn.abort.signal.addEventListener("abort", async () => (await playing)?.close());
    await playing;
  }

  async #play(turn: Turn, earlier: Promise<Playing | undefined>): Promise<Playing | undefined> {
    const noted = <Entry>(list: Entry[], entry: Entry): void => {
      append(list, entry);
      this.around.changed();
    };
    try {
      await (await earlier)?.close();
      const demo: Demo = await import(this.source.demo as string);
      return await demo.play(turn.container, {
        theme: this.#theme,
        sandboxUrl: this.around.sandboxUrl,
        onMessage: (text) => noted(turn.messages, [{ type: "text", text }]),
        onDiagnostic: (diagnostic) => noted(turn.diagnostics, diagnostic),
      });
    } catch (error) {
      turn.failure = explain(error);
      this.around.changed();
    }
  }

  enter(): void {
    this.applyContext();
    this.applyPath();
  }

  leave(): void {}

  applyContext(): void {
    void this.#playing.then((playing) => playing?.setTheme(this.#theme));
  }

  applyPath(): void {
    const [turn] = this.turns;
    if (!turn) return;
    this.#playing = this.#playing.then(async (playing) => {
      await playing?.move?.(this.around.sandboxUrl).catch((error) => (turn.failure = explain(error)));
      this.around.changed();
      return playing;
    });
  }
}

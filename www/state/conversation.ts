import type { Source } from "../../src/js/cli/dev-config.js";
import type { Settings } from "./settings.js";
import type { Turn } from "./turn.js";

export interface Surroundings {
  readonly settings: Settings;
  readonly sandboxUrl: string | undefined;
  changed(): void;
  /** Returns once the page shows the change. */
  changedNow(): void;
}

/** What has happened with one source. */
export abstract class Conversation {
  turns: Turn[] = [];
  /** The turn that the inspector shows. */
  selected?: Turn;

  constructor(
    readonly source: Source,
    protected readonly around: Surroundings,
  ) {}

  select(turn: Turn): void {
    this.selected = turn;
    this.around.changed();
  }

  cancel(turn: Turn): void {
    turn.stop({ stopped: "Cancelled" });
    this.around.changed();
  }

  async remove(turn: Turn): Promise<void> {
    turn.abort.abort();
    await turn.widget?.close();
    this.turns = this.turns.filter((other) => other !== turn);
    if (this.selected === turn) this.selected = this.turns.at(-1);
    this.around.changed();
  }

  protected add(turn: Turn): void {
    this.turns.push(turn);
    // The frame loads once its container is in the page.
    this.selected = turn;
    this.around.changedNow();
  }

  /** The user has chosen this source. */
  abstract enter(): void;
  /** The user has chosen another. */
  abstract leave(): void;
  /** Runs the source's sample. */
  abstract tryOut(): Promise<void>;
  abstract applyContext(): void;
  abstract applyPath(): void;
}

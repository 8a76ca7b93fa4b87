import type { Source } from "../../src/js/cli/dev-config.js";
import type { Diagnostic } from "../../src/js/page/core/index.js";
import { PRESETS, type PresetName } from "./presets.js";
import type { Settings } from "./settings.js";
import type { Turn } from "./turn.js";

export interface Surroundings {
  readonly settings: Settings;
  readonly sandboxUrl: string | undefined;
  changed(): void;
  /** Returns once the page shows the change. */
  changedNow(): void;
}

/** What has happened with one source since it was chosen. */
export abstract class Conversation {
  turns: Turn[] = [];
  /** The turn that the inspector shows. */
  selected?: Turn;
  failure?: Diagnostic;

  constructor(
    readonly source: Source,
    protected readonly around: Surroundings,
  ) {}

  get preset(): PresetName {
    const { preset } = this.around.settings;
    return preset === "needed" && !this.source.policy ? "strict" : preset;
  }

  get presets(): PresetName[] {
    return (Object.keys(PRESETS) as PresetName[]).filter((name) => name !== "needed" || this.source.policy);
  }

  select(turn: Turn): void {
    this.selected = turn;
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

  /** Runs the source's sample. */
  abstract tryOut(): Promise<void>;
  abstract applyContext(): void;
  /** Shows every widget again, under a new policy or render path. */
  abstract rebuild(): Promise<void>;
  abstract close(): Promise<void>;
}

import { flushSync } from "react-dom";
import type { PlaygroundConfig, Source } from "../../src/js/cli/dev-config.js";
import type { Conversation, Surroundings } from "./conversation.js";
import { DemoConversation } from "./demo-conversation.js";
import { ServerConversation } from "./server-conversation.js";
import { loadSettings, sandboxUrl, saveSettings, type Settings } from "./settings.js";

/** The page's state. It is changed in place, and `changed` asks for a render. */
export class Playground implements Surroundings {
  settings = loadSettings();
  conversation: Conversation;
  changed: () => void = () => {};

  constructor(readonly config: PlaygroundConfig) {
    this.conversation = this.#open(config.sources[0] as Source);
    this.#applyTheme();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
      this.conversation.applyContext(),
    );
  }

  get sandboxUrl(): string | undefined {
    return sandboxUrl(this.settings, this.config.sandboxPort);
  }

  changedNow(): void {
    flushSync(this.changed);
  }

  /** One source at a time: each holds a stream open, and a browser allows six to an origin. */
  choose(source: Source): Conversation {
    if (source === this.conversation.source) return this.conversation;
    void this.conversation.close();
    this.conversation = this.#open(source);
    this.changed();
    return this.conversation;
  }

  set(changes: Partial<Settings>): void {
    this.settings = { ...this.settings, ...changes };
    saveSettings(this.settings);
    this.#applyTheme();
    if (changes.theme || changes.locale) this.conversation.applyContext();
    else void this.conversation.rebuild();
    this.changed();
  }

  #open(source: Source): Conversation {
    if (source.demo) return new DemoConversation(source, this);
    const conversation = new ServerConversation(source, this);
    void conversation.reconnect();
    return conversation;
  }

  #applyTheme(): void {
    document.documentElement.dataset.theme = this.settings.theme;
  }
}

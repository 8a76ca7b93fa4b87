import { flushSync } from "react-dom";
import type { PlaygroundConfig, Source } from "../../src/js/cli/dev-config.js";
import { listen } from "./backend.js";
import type { Conversation, Surroundings } from "./conversation.js";
import { DemoConversation } from "./demo-conversation.js";
import { ServerConversation } from "./server-conversation.js";
import { loadSettings, sandboxUrl, saveSettings, type Settings } from "./settings.js";

/** The page's state. It is changed in place, and `changed` asks for a render. */
export class Playground implements Surroundings {
  settings = loadSettings();
  /** Each source that has been chosen keeps its own. */
  readonly conversations = new Map<Source, Conversation>();
  conversation: Conversation;
  changed: () => void = () => {};

  constructor(readonly config: PlaygroundConfig) {
    this.conversation = this.#enter(this.#sourceInAddress());
    this.#applyTheme();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
      this.conversation.applyContext(),
    );
    addEventListener("popstate", () => this.#switchTo(this.#sourceInAddress()));
    addEventListener("pagehide", () => {
      for (const each of this.conversations.values()) if (each instanceof ServerConversation) each.save();
    });
    // The browser closes a page's sockets while it keeps that page for the Back button.
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
    listen((event) => {
      if (event.kind === "edited") this.server?.followEdit(event.file);
      else if (this.server?.connection.ending) this.server.reconnect();
    });
  }

  get server(): ServerConversation | undefined {
    return this.conversation instanceof ServerConversation ? this.conversation : undefined;
  }

  get sandboxUrl(): string | undefined {
    return sandboxUrl(this.settings, this.config.sandboxPort);
  }

  changedNow(): void {
    flushSync(this.changed);
  }

  /** Only the chosen server runs. */
  choose(source: Source): Conversation {
    if (source !== this.conversation.source) history.pushState(null, "");
    this.#switchTo(source);
    return this.conversation;
  }

  set(changes: Partial<Pick<Settings, "theme" | "locale" | "path">>): void {
    this.settings = { ...this.settings, ...changes };
    saveSettings(this.settings);
    this.#applyTheme();
    if (changes.path) this.conversation.applyPath();
    else this.conversation.applyContext();
    this.changed();
  }

  #sourceInAddress(): Source {
    const wanted = new URLSearchParams(location.search).get("server");
    return this.config.sources.find(({ id }) => id === wanted) ?? (this.config.sources[0] as Source);
  }

  #switchTo(source: Source): void {
    if (source === this.conversation.source) return;
    this.conversation.leave();
    this.conversation = this.#enter(source);
    this.changed();
  }

  #enter(source: Source): Conversation {
    if (this.config.sources.length > 1)
      history.replaceState(null, "", `?${new URLSearchParams({ server: source.id })}`);
    const conversation =
      this.conversations.get(source) ??
      new (source.demo ? DemoConversation : ServerConversation)(source, this);
    this.conversations.set(source, conversation);
    conversation.enter();
    return conversation;
  }

  #applyTheme(): void {
    document.documentElement.dataset.theme = this.settings.theme;
  }
}

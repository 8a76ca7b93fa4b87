import type { Client } from "@modelcontextprotocol/client";
import {
  createHost,
  type Diagnostic,
  type Host,
  type HostContext,
  type HostOptions,
  type JsonObject,
  type Tool,
  type Widget,
} from "../../src/js/page/core/index.js";
import { fieldsOf, initialArguments, isObject } from "./arguments.js";
import { connect, hostInfo } from "./backend.js";
import { Conversation } from "./conversation.js";
import { type Preset, PRESETS } from "./presets.js";
import { append, blocksToText, toDiagnostic, Turn } from "./turn.js";

export const hasWidget = ({ _meta = {} }: Tool): boolean =>
  (isObject(_meta.ui) && "resourceUri" in _meta.ui) || "ui/resourceUri" in _meta;

/** A conversation with an MCP server, in which the user plays the model. */
export class ServerConversation extends Conversation {
  client?: Client;
  host?: Host;
  modelTools: Tool[] = [];
  hiddenTools: Tool[] = [];
  /** The tool that the form is for. */
  tool?: Tool;
  /** The server's list has changed, and the preset waits for the user. */
  isListStale = false;
  /** Those that belong to no widget. */
  diagnostics: Diagnostic[] = [];
  #life = new AbortController();
  #queue = Promise.resolve();

  /** Starts a new connection and shows the conversation again on it. */
  reconnect(): Promise<void> {
    this.#life.abort();
    const { signal } = (this.#life = new AbortController());
    return this.#enqueue(async () => {
      this.client = undefined;
      await this.#closeHost();
      this.client = await connect(this.source.id, signal, () => this.#lost());
      this.client.fallbackNotificationHandler = async (notification) => this.#notify(notification);
      await this.#openHost();
    });
  }

  rebuild(): Promise<void> {
    if (!this.client) return this.reconnect();
    return this.#enqueue(async () => {
      await this.#closeHost();
      await this.#openHost();
    });
  }

  async close(): Promise<void> {
    await this.#closeHost();
    this.#life.abort();
    await this.#enqueue(() => this.#closeHost());
  }

  applyContext(): void {
    this.host?.setContext(this.#context());
  }

  pick(tool: Tool): void {
    this.tool = tool;
    this.around.changed();
  }

  refresh(): Promise<void> {
    this.host?.notify({ method: "notifications/tools/list_changed" });
    return this.#enqueue(() => this.#listTools());
  }

  async tryOut(): Promise<void> {
    await this.#queue;
    if (this.tool) await this.call(this.tool.name, this.sampleFor(this.tool));
  }

  sampleFor(tool: Tool): JsonObject {
    return initialArguments(fieldsOf(tool), this.source.samples?.[tool.name]);
  }

  async call(name: string, input: JsonObject): Promise<void> {
    await this.#queue;
    if (!this.host) return;
    const turn = new Turn(name, input);
    this.add(turn);
    try {
      const { widget, ...outcome } = await this.host.callFromModel(
        { name, arguments: input },
        {
          container: turn.container,
          key: turn.key,
          signal: turn.abort.signal,
          onProgress: (progress) => {
            turn.progress = progress;
            this.around.changed();
          },
        },
      );
      turn.outcome = outcome;
      this.#attach(turn, widget);
    } catch (error) {
      turn.failure = toDiagnostic(error);
      turn.widget = undefined;
    }
    turn.running = false;
    this.around.changed();
  }

  /** One step at a time, so that quick changes of a switch cannot leave two hosts open. */
  #enqueue(step: () => Promise<void>): Promise<void> {
    return (this.#queue = this.#queue.then(async () => {
      this.failure = undefined;
      await step().catch((error) => (this.failure = toDiagnostic(error)));
      this.around.changed();
    }));
  }

  #lost(): void {
    // With no client, the next change of a switch reconnects.
    this.client = undefined;
    this.failure = {
      code: "",
      message: "The connection to the server has ended.",
      hint: "Look in the terminal for why, then click Reconnect.",
    };
    this.around.changed();
  }

  async #closeHost(): Promise<void> {
    const { host } = this;
    this.host = undefined;
    this.around.changed();
    await host?.close();
  }

  async #openHost(): Promise<void> {
    this.diagnostics = [];
    const host = (this.host = await createHost(this.#options()));
    await this.#listTools();
    const shown = this.turns.filter((turn) => turn.outcome && !turn.outcome.result.isError);
    await Promise.all(shown.map((turn) => this.#restore(host, turn)));
  }

  async #restore(host: Host, turn: Turn): Promise<void> {
    turn.restart();
    const launch = { tool: turn.tool, arguments: turn.input, result: turn.outcome?.result };
    try {
      this.#attach(turn, await host.mount(turn.container, { ...launch, key: turn.key }));
    } catch (error) {
      const failure = toDiagnostic(error);
      if (failure.code !== "no-widget") turn.failure = failure;
    }
  }

  #attach(turn: Turn, widget: Widget | undefined): void {
    turn.widget = widget;
    widget?.addEventListener("close", ({ detail }) => {
      if (detail.error) turn.failure = toDiagnostic(detail.error);
      this.around.changed();
    });
  }

  async #listTools(): Promise<void> {
    if (!this.host) return;
    this.isListStale = false;
    const [all, visible] = await Promise.all([this.host.tools(), this.host.modelTools()]);
    const named = (name?: string): Tool | undefined => visible.find((tool) => tool.name === name);
    this.modelTools = visible;
    this.hiddenTools = all.filter(({ name }) => !named(name));
    const sample = Object.keys(this.source.samples ?? {})[0];
    this.tool = named(this.tool?.name) ?? named(sample) ?? visible.find(hasWidget) ?? visible[0];
  }

  #notify(notification: { method: string }): void {
    if (notification.method !== "notifications/tools/list_changed") return this.host?.notify(notification);
    if (PRESETS[this.preset].followsListChanges) return void this.refresh();
    this.isListStale = true;
    this.around.changed();
  }

  #context(): HostContext {
    const { theme, locale } = this.around.settings;
    return { theme, locale, availableDisplayModes: ["inline", "fullscreen", "pip"] };
  }

  #options(): HostOptions {
    const preset: Preset = PRESETS[this.preset];
    const turnOf = (widget?: Widget): Turn | undefined => this.turns.find(({ key }) => key === widget?.key);
    const observe =
      <Value>(note: (turn: Turn, value: Value, widget: Widget) => void) =>
      (value: Value, widget: Widget): void => {
        const turn = turnOf(widget);
        if (turn) note(turn, value, widget);
        this.around.changed();
      };
    return {
      hostInfo,
      client: this.client,
      policy:
        preset.policy ?? (this.preset === "custom" ? this.around.settings.customPolicy : this.source.policy),
      cacheResources: preset.cacheResources,
      sandboxUrl: this.around.sandboxUrl,
      stableSalt: this.source.id,
      context: this.#context(),
      contentTypes: ["text", "image"],
      downloads: true,
      // The person at this page is the widget's author, who needs to read its errors.
      scriptErrorText: true,
      viewState: {
        load: (widget) => turnOf(widget)?.viewState,
        save: observe((turn, state) => (turn.viewState = state)),
      },
      onMessage: observe((turn, { content }) =>
        append(turn.notes, { kind: "message", text: blocksToText(content) }),
      ),
      onLog: observe((turn, { level, data }) => {
        append(turn.notes, {
          kind: "log",
          text: `${level}: ${typeof data === "string" ? data : JSON.stringify(data)}`,
        });
      }),
      onUpdateModelContext: observe(() => {}),
      onTraffic: observe((turn, traffic, widget) => {
        // The call gives its widget only when it ends, and a slow one is worth inspecting sooner.
        if (turn.running) turn.widget = widget;
        turn.record(traffic);
      }),
      onDiagnostic: (diagnostic, widget) => {
        append((turnOf(widget) ?? this).diagnostics, diagnostic);
        this.around.changed();
      },
    };
  }
}

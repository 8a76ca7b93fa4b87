import type { Source } from "../../src/js/cli/dev-config.js";
import { explain } from "../../src/js/cli/explain.js";
import { type Preset, type PresetName, PRESETS } from "../../src/js/cli/presets.js";
import {
  createHost,
  type Diagnostic,
  type Host,
  type HostContext,
  type JsonObject,
  type Policy,
  type Tool,
  type Widget,
  type WidgetTool,
} from "../../src/js/page/core/index.js";
import { elicitForm } from "../../src/js/page/elicit/index.js";
import { initialArguments } from "../form/schema.js";
import { hostInfo } from "./backend.js";
import { Connection } from "./connection.js";
import { Conversation, type Surroundings } from "./conversation.js";
import { widgetUriOf } from "../../src/js/shared/widget-uri.js";
import { merge } from "./grants.js";
import { observedDialects, observers } from "./observers.js";
import { type Draft, loadChoices, loadTurns, saveChoices, saveTurns } from "./saved.js";
import { Turn } from "./turn.js";

export const hasWidget = (tool: Tool): boolean => widgetUriOf(tool) !== undefined;

const NOTHING_REQUESTED = {
  connectDomains: [],
  resourceDomains: [],
  frameDomains: [],
  baseUriDomains: [],
  permissions: [],
  sandbox: [],
};

/** A conversation with an MCP server, in which the user plays the model. */
export class ServerConversation extends Conversation {
  readonly connection: Connection;
  readonly drafts: Map<string, Draft>;
  /** The dialect that each resource needed, by its URI. */
  readonly dialects = new Map<string, string>();
  preset: PresetName;
  customPolicy: Policy;
  host?: Host;
  modelTools: Tool[] = [];
  hiddenTools: Tool[] = [];
  /** Those that open widgets offer to the model. */
  widgetTools: WidgetTool[] = [];
  /** The server's list has changed, and the preset waits for the user. */
  isListStale = false;
  /** Why there is no host or no tool list, though there is a connection. */
  failure?: Diagnostic;
  /** The last thing that happened to the connection without the user's asking. */
  news?: string;
  #toolName?: string;
  #queue: Promise<unknown> = Promise.resolve();
  #opening: Promise<unknown> = Promise.resolve();
  #steps = 0;
  #listings = 0;
  readonly #calls = new Set<Promise<unknown>>();

  constructor(source: Source, around: Surroundings) {
    super(source, around);
    const { preset, customPolicy, tool, drafts } = { ...around.settings, ...loadChoices(source.id) };
    this.preset = this.presets.includes(preset) ? preset : "strict";
    [this.customPolicy, this.#toolName, this.drafts] = [customPolicy, tool, new Map(drafts)];
    this.turns = loadTurns(source.id);
    this.selected = this.turns.at(-1);
    this.connection = new Connection(source.id, {
      opened: (client, hasReturned) => {
        if (hasReturned) this.news = "The server is back, in a new session.";
        client.fallbackNotificationHandler = async (notification) => this.#notify(notification);
        this.#rebuild();
      },
      ended: ({ reason }) => {
        this.news = undefined;
        for (const turn of this.turns) turn.stop({ failure: { code: "", message: reason, hint: "" } });
        around.changed();
      },
    });
  }

  get status(): "connecting" | "connected" | "failed" {
    if (this.connection.ending || this.failure) return "failed";
    return this.connection.client && this.#steps === 0 ? "connected" : "connecting";
  }

  get presets(): PresetName[] {
    return (Object.keys(PRESETS) as PresetName[]).filter((name) => name !== "needed" || this.source.policy);
  }

  /** The tool that the form is for. */
  get tool(): Tool | undefined {
    const named = (name?: string): Tool | undefined =>
      [...this.modelTools, ...this.widgetTools].find((tool) => tool.name === name);
    const [sample] = Object.keys(this.source.samples ?? {});
    return named(this.#toolName) ?? named(sample) ?? this.modelTools.find(hasWidget) ?? this.modelTools[0];
  }

  /** The policy in force as one object. A preset's is what it gives the open widgets. */
  get policy(): Policy {
    const { policy }: Preset = PRESETS[this.preset];
    if (!policy) return (this.preset === "custom" ? this.customPolicy : this.source.policy) ?? {};
    const requests = [NOTHING_REQUESTED, ...this.turns.flatMap(({ widget }) => widget?.requested ?? [])];
    return merge(...requests.map((requested) => policy({ requested })));
  }

  save(): void {
    const { preset, customPolicy } = this;
    saveChoices(this.source.id, { preset, customPolicy, tool: this.#toolName, drafts: [...this.drafts] });
    saveTurns(this.source.id, this.turns);
  }

  enter(): void {
    this.reconnect();
  }

  leave(): void {
    for (const turn of this.turns) turn.stop({ stopped: "Cancelled by the change of server" });
    this.connection.close();
    this.#rebuild();
  }

  /** Starts a new connection and shows the conversation again on it. */
  reconnect(news?: string): void {
    const stopped = news ? "Cancelled, since your edit restarted the server" : "Cancelled by the reconnect";
    for (const turn of this.turns) turn.stop({ stopped });
    [this.news, this.failure] = [news, undefined];
    this.#opening = this.connection.open();
    this.around.changed();
  }

  followEdit(file: string): void {
    if (!this.source.isRemote) return this.reconnect(`Restarted after an edit to ${file}.`);
    const news = `Read again after an edit to ${file}.`;
    if (!this.connection.client) return this.reconnect(news);
    this.news = news;
    this.#rebuild();
  }

  setPolicy(preset: PresetName, customPolicy = this.customPolicy): void {
    [this.preset, this.customPolicy] = [preset, customPolicy];
    this.applyPath();
  }

  grant(addition: Policy): void {
    this.setPolicy("custom", merge(this.policy, addition));
  }

  applyPath(): void {
    if (this.connection.client) this.#rebuild();
    else if (this.connection.ending) this.reconnect();
    else this.around.changed();
  }

  applyContext(): void {
    this.host?.setContext(this.#context());
  }

  pick(tool: Tool): void {
    this.#toolName = tool.name;
    this.around.changedNow();
  }

  refresh(): void {
    this.host?.notify({ method: "notifications/tools/list_changed" });
    this.#enqueue(() => this.#listTools());
  }

  async tryOut(): Promise<void> {
    await this.#opening;
    await this.#queue;
    if (this.tool) await this.call(this.tool.name, this.sampleFor(this.tool));
  }

  sampleFor(tool: Tool): JsonObject {
    return { ...initialArguments(tool), ...this.source.samples?.[tool.name] };
  }

  async call(name: string, input: JsonObject): Promise<void> {
    await this.#queue;
    const { host } = this;
    if (!host) return;
    const owner = this.widgetTools.find((tool) => tool.name === name)?.widget;
    const isForWidget = owner !== undefined;
    const calledKey = owner && (input._widget ?? owner.key);
    const turn = Object.assign(new Turn(name, input), { running: true, isForWidget, calledKey });
    const container = turn.begin(host);
    this.add(turn);
    const call = host.callFromModel(
      { name, arguments: input },
      {
        container,
        key: turn.key,
        signal: turn.abort.signal,
        onProgress: (progress) => {
          turn.progress = progress;
          this.around.changed();
        },
      },
    );
    this.#calls.add(call);
    try {
      const { result, modelResult, widget, shown } = await call;
      Object.assign(turn, { outcome: { result, modelResult }, running: false });
      if (!widget) this.around.changed();
      const late = await shown;
      if (late && turn.shownBy === host) this.#attach(turn, late);
      // Either a switch changed during the call, or a mount will say why there is no widget.
      else this.#show(turn, turn.shownBy === host);
    } catch (error) {
      if (turn.running) turn.failure = explain(error);
      Object.assign(turn, { widget: undefined, running: false });
    }
    this.#calls.delete(call);
    // Its description no longer warns that the widget has just started.
    if (isForWidget) void this.#listWidgetTools();
    this.around.changed();
  }

  /** One step at a time, so that quick changes of a switch cannot leave two hosts open. */
  #enqueue(step: () => Promise<void>): void {
    this.#steps++;
    this.#queue = this.#queue.then(async () => {
      const { client } = this.connection;
      this.failure = undefined;
      await step().catch((error) => client === this.connection.client && (this.failure = explain(error)));
      this.#steps--;
      this.around.changed();
    });
    this.around.changed();
  }

  /** Shows every widget again, in a host with the present settings. */
  #rebuild(): void {
    this.#enqueue(async () => {
      await this.#retireHost();
      if (!this.connection.client) return;
      this.host = await this.#createHost();
      await this.#listTools();
      for (const turn of this.turns) this.#show(turn);
    });
  }

  /** A running call belongs to its host, so that stays open until the call has ended. */
  async #retireHost(): Promise<void> {
    const { host } = this;
    this.host = undefined;
    await Promise.all(this.turns.map(({ widget }) => widget?.close()));
    for (const turn of this.turns) turn.forget();
    void Promise.allSettled(this.#calls).then(() => host?.close());
  }

  #show(turn: Turn, isAgain = false): void {
    const { host } = this;
    const { tool, input, outcome, modelContext, abort } = turn;
    if (!host || !outcome || turn.isForWidget || (turn.shownBy === host && !isAgain)) return;
    if (outcome.result.isError) return turn.forget();
    const container = turn.begin(host);
    const { key } = turn;
    host
      .mount(container, {
        tool,
        arguments: input,
        result: outcome.result,
        modelContext,
        key,
        signal: abort.signal,
      })
      .then(
        (widget) => turn.key === key && this.#attach(turn, widget),
        (error) => {
          if (turn.key === key && error.code !== "no-widget") turn.widgetFailure = explain(error);
        },
      )
      .finally(() => this.around.changed());
  }

  #attach(turn: Turn, widget: Widget): void {
    turn.widget = widget;
    // It may have started while its call ran.
    void this.#listWidgetTools();
    for (const type of ["ready", "toolschange"])
      widget.addEventListener(type, () => void this.#listWidgetTools());
    widget.addEventListener("statechange", () => this.around.changed());
    widget.addEventListener("close", ({ detail }) => {
      if (detail.error && turn.widget === widget) turn.widgetFailure = explain(detail.error);
      this.around.changed();
    });
  }

  async #listWidgetTools(): Promise<void> {
    const listing = ++this.#listings;
    const tools = await this.host?.widgetTools().catch(() => []);
    if (listing === this.#listings) this.widgetTools = tools ?? [];
    this.around.changed();
  }

  async #listTools(): Promise<void> {
    if (!this.host) return;
    this.isListStale = false;
    const [all, visible] = await Promise.all([this.host.tools(), this.host.modelTools()]);
    const names = new Set(visible.map(({ name }) => name));
    [this.modelTools, this.hiddenTools] = [
      visible.filter(({ widget }) => !widget),
      all.filter(({ name }) => !names.has(name)),
    ];
  }

  #notify(notification: { method: string }): void {
    if (notification.method !== "notifications/tools/list_changed") return this.host?.notify(notification);
    if (PRESETS[this.preset].followsListChanges) return this.refresh();
    this.isListStale = true;
    this.around.changed();
  }

  #context(): HostContext {
    const { theme, locale } = this.around.settings;
    return { theme, locale, availableDisplayModes: ["inline", "fullscreen", "pip"] };
  }

  #createHost(): Promise<Host> {
    const preset: Preset = PRESETS[this.preset];
    this.dialects.clear();
    return createHost({
      hostInfo,
      client: this.connection.client,
      policy: preset.policy ?? this.policy,
      cacheResources: preset.cacheResources,
      dialects: observedDialects(this.dialects),
      sandboxUrl: this.around.sandboxUrl,
      stableSalt: this.source.id,
      context: this.#context(),
      contentTypes: ["text", "image"],
      downloads: true,
      widgetTools: true,
      onElicit: (request, context) =>
        elicitForm(request, { ...context, server: { id: this.source.id, name: this.source.title } }),
      // The person at this page is the widget's author, who needs to read its errors.
      scriptErrorText: true,
      ...observers(
        () => this.turns,
        () => this.around.changed(),
      ),
    });
  }
}

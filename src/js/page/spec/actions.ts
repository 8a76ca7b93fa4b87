import {
  executeAction,
  getByPath,
  resolveAction,
  resolveActionParam,
  type ActionBinding,
  type ActionConfirm,
  type PropResolutionContext,
} from "@json-render/core";
import type { JsonObject } from "../../shared/types/mcp.js";
import { meter, type SpecDocument } from "./document.js";
import { own, pastLimit, problem, quote, validate, type Report } from "./problems.js";
import type { Settings } from "./types.js";

export type Bindings = ActionBinding | ActionBinding[] | undefined;

export interface Watcher {
  path: string;
  bindings: Bindings;
  scope: PropResolutionContext;
}

interface Surroundings {
  document(): SpecDocument;
  watchers(): Watcher[];
  changed(path: string): void;
  report: Report;
}

const askInDialog = ({ title, message }: ActionConfirm): boolean => confirm(`${title}\n\n${message}`);

/** Everything that one event sets off. Watchers can feed each other, so the whole run is bounded. */
export class ActionRun {
  readonly #settings: Settings;
  readonly #around: Surroundings;
  #count = 0;

  constructor(settings: Settings, around: Surroundings) {
    this.#settings = settings;
    this.#around = around;
  }

  setState = (path: string, value: unknown): void => {
    const document = this.#around.document();
    const watchers = this.#around.watchers();
    const look = (): string[] => {
      const serialize = meter(this.#settings.limits.characters);
      return watchers.map((watcher) => serialize(getByPath(document.state, watcher.path)));
    };
    const before = look();
    document.setState(path, value);
    this.#around.changed(path);
    look().forEach((now, index) => {
      const watcher = watchers[index];
      if (watcher && now !== before[index]) void this.run(watcher.bindings, watcher.scope);
    });
  };

  /** Never rejects. An action that fails or is declined stops those after it. */
  async run(bindings: Bindings, scope: PropResolutionContext): Promise<void> {
    for (const binding of [bindings ?? []].flat()) {
      try {
        if (!(await this.#perform(binding, scope))) return;
      } catch (error) {
        const failed = problem("spec-action-failed", `The action ${quote(binding?.action)} failed.`);
        return this.#around.report(error, failed);
      }
    }
  }

  async #perform(binding: ActionBinding, outer: PropResolutionContext): Promise<boolean> {
    const { limits, onConfirm = askInDialog } = this.#settings;
    if (++this.#count > limits.actions) throw pastLimit("actions");
    const scope = { ...outer, stateModel: this.#around.document().state };
    const params = Object.entries(binding.params ?? {}).map(([name, value]) => [
      name,
      resolveActionParam(value, scope),
    ]);
    const handler = this.#prepare(
      binding.action,
      JSON.parse(meter(limits.characters)(Object.fromEntries(params))),
    );
    const action = resolveAction(binding, scope.stateModel);
    if (action.confirm && !(await onConfirm(action.confirm))) return false;
    await executeAction({
      action,
      handler,
      setState: this.setState,
      navigate: (path) => void this.run({ action: "navigate", params: { path } }, scope),
      executeAction: (next) => this.run(next, scope),
    });
    return true;
  }

  #prepare(name: string, params: JsonObject): () => unknown {
    if (name === "setState") {
      const { statePath, value } = params;
      if (typeof statePath === "string") return () => this.setState(statePath, value);
      throw problem("spec-params-invalid", "setState needs a statePath.");
    }
    const definition = own(this.#settings.catalog.actions, name);
    const handler = own(this.#settings.actions, name);
    if (!definition || !handler) {
      const lack = definition ? "has no handler" : "is not in the catalog";
      throw problem("spec-action-unknown", `The action ${quote(name)} ${lack}.`);
    }
    const valid = validate(definition.params, params, "spec-params-invalid", `The params of ${quote(name)}`);
    const getState = (path: string): unknown => this.#around.document().getState(path);
    return () => handler(valid, { getState, setState: this.setState });
  }
}

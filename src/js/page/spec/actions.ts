import {
  executeAction,
  getByPath,
  resolveAction,
  resolveActionParam,
  type ActionBinding,
  type ActionConfirm,
  type PropResolutionContext,
  type UIElement,
} from "@json-render/core";
import type { JsonObject } from "../../shared/types/mcp.js";
import { meter, type SpecDocument } from "./document.js";
import { isObject, own, pastLimit, problem, quote, validate, type Report } from "./problems.js";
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

const BUILT_IN = ["setState", "pushState", "removeState"];

function unknownAction(name: string, { catalog, actions }: Settings): Error | undefined {
  const isListed = own(catalog.actions, name);
  if (BUILT_IN.includes(name) || (isListed && own(actions, name))) return undefined;
  return problem(
    "spec-action-unknown",
    `The action ${quote(name)} ${isListed ? "has no handler" : "is not in the catalog"}.`,
  );
}

/** Reports the controls that would be dead, before a user finds them so. */
export function checkActions({ on, watch }: UIElement, settings: Settings, report: Report): void {
  for (const binding of [on, watch].flatMap((bindings) => Object.values(bindings ?? {}).flat())) {
    const fault = unknownAction(binding?.action, settings);
    if (fault) report(fault);
  }
}

/** Gives each "$id" in a value a name of its own. */
function withIds(value: unknown): unknown {
  if (value === "$id" || (isObject(value) && "$id" in value))
    return crypto.getRandomValues(new Uint32Array(2)).join("-");
  if (Array.isArray(value)) return value.map(withIds);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, withIds(member)]));
}

/** Everything that one event sets off. Watchers can feed each other, so the whole run is bounded. */
export class ActionRun {
  readonly #settings: Settings;
  readonly #around: Surroundings;
  #count = 0;

  constructor(settings: Settings, around: Surroundings) {
    this.#settings = settings;
    this.#around = around;
  }

  setState = (path: string, value: unknown): void =>
    this.#write(path, (document) => document.setState(path, value));

  #write(path: string, change: (document: SpecDocument) => void): void {
    const document = this.#around.document();
    const watchers = this.#around.watchers();
    const look = (): string[] => {
      const serialize = meter(this.#settings.limits.characters);
      return watchers.map((watcher) => serialize(getByPath(document.state, watcher.path)));
    };
    const before = look();
    change(document);
    this.#around.changed(path);
    look().forEach((now, index) => {
      const watcher = watchers[index];
      if (watcher && now !== before[index]) void this.run(watcher.bindings, watcher.scope);
    });
  }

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
    const fault = unknownAction(name, this.#settings);
    if (fault) throw fault;
    const definition = own(this.#settings.catalog.actions, name);
    const handler = own(this.#settings.actions, name);
    // A catalog may have a pushState or a removeState of its own.
    if (name === "setState" || !definition || !handler) return this.#prepareBuiltIn(name, params);
    const valid = validate(definition.params, params, "spec-params-invalid", `The params of ${quote(name)}`);
    const getState = (path: string): unknown => this.#around.document().getState(path);
    return () => handler(valid, { getState, setState: this.setState });
  }

  #prepareBuiltIn(name: string, { statePath, value, clearStatePath, index }: JsonObject): () => void {
    if (typeof statePath !== "string") throw problem("spec-params-invalid", `${name} needs a statePath.`);
    if (name === "setState") return () => this.setState(statePath, value);
    const list = getByPath(this.#around.document().state, statePath) ?? [];
    if (!Array.isArray(list)) throw problem("spec-params-invalid", `${name} needs a list at its statePath.`);
    if (name === "removeState") {
      if (!Number.isInteger(index)) throw problem("spec-params-invalid", "removeState needs an index.");
      return () => this.#write(statePath, (document) => document.removeState(`${statePath}/${index}`));
    }
    return () => {
      this.#write(statePath, (document) => document.setState(`${statePath}/-`, withIds(value ?? null)));
      if (typeof clearStatePath === "string") this.setState(clearStatePath, "");
    };
  }
}

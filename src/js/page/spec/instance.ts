import {
  getByPath,
  resolveBindings,
  type PropResolutionContext as Scope,
  type UIElement,
  type ValidationCheck,
} from "@json-render/core";
import { CasementError } from "../../shared/error.js";
import type { Bindings } from "./actions.js";
import { failedChecks } from "./checks.js";
import { own, problem, quote, validate, type Report } from "./problems.js";
import type { Component, ComponentView, Settings } from "./types.js";

export interface Effects {
  run(bindings: Bindings, scope: Scope): Promise<void>;
  setState(path: string, value: unknown): void;
  report: Report;
}

/** One of the host's components, kept in step with one element of the spec. */
export class Instance {
  readonly type: string;
  view: ComponentView | undefined;
  element: UIElement;
  scope: Scope;
  readonly #settings: Settings;
  readonly #effects: Effects;
  /** The resolved props as JSON, to tell when they change. */
  #shown: string | undefined;

  constructor(element: UIElement, scope: Scope, settings: Settings, effects: Effects) {
    this.type = element.type;
    this.element = element;
    this.scope = scope;
    this.#settings = settings;
    this.#effects = effects;
  }

  /** Brings the view up to date with `resolved` props. Gives nothing while they wait for state. */
  show(key: string, resolved: string, isComplete: boolean): ComponentView | undefined {
    const { type } = this;
    const definition = own(this.#settings.catalog.components, type);
    const component = own(this.#settings.components, type);
    if (!definition || !component) {
      throw problem(
        "spec-component-unknown",
        `The element ${quote(key)} has the unknown type ${quote(type)}.`,
      );
    }
    if (resolved === this.#shown) return this.view;
    try {
      const of = `The props of ${quote(key)}`;
      this.#build(component, validate(definition.props, JSON.parse(resolved), "spec-props-invalid", of));
      this.#shown = resolved;
      return this.view;
    } catch (error) {
      if (!(error instanceof CasementError)) {
        throw problem("spec-component-failed", `${quote(type)} threw while showing ${quote(key)}.`);
      }
      const mayAwaitState = !isComplete && resolved !== JSON.stringify(this.element.props ?? {});
      if (!mayAwaitState) this.#effects.report(error);
      // A field must not vanish under someone whose half-typed value does not fit yet.
      return this.#bindings() && this.view;
    }
  }

  /** `removeChildren` runs once this emits nothing more, as the blur of a removed field would. */
  remove(removeChildren: () => void): void {
    const { view } = this;
    this.view = undefined;
    removeChildren();
    view?.element.remove();
    try {
      view?.dispose?.();
    } catch {
      this.#effects.report(problem("spec-component-failed", `${quote(this.type)} threw in dispose.`));
    }
  }

  #bindings(): Record<string, string> | undefined {
    return resolveBindings(this.element.props ?? {}, this.scope);
  }

  #build(component: Component, props: UIElement["props"]): void {
    const old = this.view;
    if (old?.update) return old.update(props);
    const made = component({
      props,
      emit: async (event) => {
        if (this.view) await this.#effects.run(own(this.element.on, event), this.scope);
      },
      setProp: (name, value) => {
        const path = own(this.#bindings(), name);
        if (this.view && path !== undefined) this.#effects.setState(path, value);
      },
      check: () => this.#failedChecks(),
    });
    const view = made instanceof Element ? { element: made } : made;
    if (!(view.element instanceof Element)) throw new TypeError("A component must give an element.");
    view.update?.(props);
    this.view = view;
    old?.element.replaceWith(view.element);
    old?.dispose?.();
  }

  #failedChecks(): string[] {
    const checks = this.element.props?.checks as ValidationCheck[] | undefined;
    const [path] = Object.values(this.#bindings() ?? {});
    if (!Array.isArray(checks) || path === undefined) return [];
    const { stateModel } = this.scope;
    return failedChecks(checks, getByPath(stateModel, path), stateModel, this.#effects.report);
  }
}

import {
  evaluateVisibility,
  getByPath,
  resolveBindings,
  resolveElementProps,
  resolveRepeatItemStatePath,
  resolveRepeatStatePath,
  splitRepeatVisibility,
  type PropResolutionContext as Scope,
  type UIElement,
} from "@json-render/core";
import { CasementError } from "../../shared/error.js";
import type { Bindings, Watcher } from "./actions.js";
import { meter, type SpecDocument } from "./document.js";
import { isObject, own, pastLimit, problem, quote, validate, type Report } from "./problems.js";
import type { Component, ComponentView, Settings } from "./types.js";

/** The elements in one slot, by a name that lasts from one render to the next. */
type Children = Map<string, Instance>;

interface Instance {
  element: UIElement;
  type: string;
  scope: Scope;
  /** The resolved props as JSON, to tell when they change. */
  shown?: string;
  view?: ComponentView;
  slots: Map<string, Children>;
}

interface Pass {
  document: SpecDocument;
  isComplete: boolean;
  ancestors: Set<string>;
  serialize(value: unknown): string;
  elementsLeft: number;
}

interface Wanted {
  name: string;
  key: string;
  scope: Scope;
}

interface Effects {
  run(bindings: Bindings, scope: Scope): Promise<void>;
  setState(path: string, value: unknown): void;
  report: Report;
}

/** Keeps the host's components in step with a spec. A node that stays is not moved or rebuilt. */
export class Tree {
  watchers: Watcher[] = [];
  readonly #settings: Settings;
  readonly #effects: Effects;
  #top: Children = new Map();

  constructor(settings: Settings, effects: Effects) {
    this.#settings = settings;
    this.#effects = effects;
  }

  render(document: SpecDocument, isComplete: boolean): void {
    const { container, limits } = this.#settings;
    // No prototype, so that `$computed` cannot name `constructor`.
    const functions = Object.assign(Object.create(null), this.#settings.functions);
    const root = { name: "", key: document.spec.root, scope: { stateModel: document.state, functions } };
    this.watchers = [];
    this.#top = this.#fill(container, this.#top, [root], {
      document,
      isComplete,
      ancestors: new Set(),
      serialize: meter(limits.characters),
      elementsLeft: limits.elements,
    });
  }

  clear(): void {
    for (const instance of this.#top.values()) this.#remove(instance);
    this.#top.clear();
    this.watchers = [];
  }

  #fill(parent: ParentNode, before: Children, wanted: Iterable<Wanted>, pass: Pass): Children {
    const after: Children = new Map();
    for (const { name: shared, key, scope } of wanted) {
      const name = after.has(shared) ? `${shared} ${after.size}` : shared;
      try {
        if (pass.elementsLeft-- <= 0) throw pastLimit("elements");
        const instance = this.#visit(key, scope, before.get(name), pass);
        if (instance) after.set(name, instance);
      } catch (error) {
        this.#effects.report(
          error,
          problem("spec-element-invalid", `The element ${quote(key)} is malformed.`),
        );
        if (pass.elementsLeft < 0) break;
      }
    }
    for (const [name, instance] of before) if (after.get(name) !== instance) this.#remove(instance);
    place(
      parent,
      [...after.values()].flatMap(({ view }) => view?.element ?? []),
    );
    return after;
  }

  #visit(key: string, scope: Scope, previous: Instance | undefined, pass: Pass): Instance | undefined {
    const element = own(pass.document.spec.elements, key);
    if (element === undefined) {
      if (!pass.isComplete) return undefined;
      throw problem("spec-element-missing", key ? `There is no element ${quote(key)}.` : "There is no root.");
    }
    if (pass.ancestors.has(key)) throw problem("spec-cycle", `The element ${quote(key)} contains itself.`);
    if (pass.ancestors.size >= this.#settings.limits.depth) throw pastLimit("depth");
    // Conditions take time too, even where they hide everything.
    pass.serialize(element);
    const { type, repeat } = element;
    const visible = element.visible ?? undefined;
    const conditions = repeat
      ? splitRepeatVisibility(visible)
      : { container: visible, itemFilter: undefined };
    if (!evaluateVisibility(conditions.container, scope)) return undefined;

    const slots = slotsOf(element, scope, (item) => {
      pass.serialize(conditions.itemFilter);
      return evaluateVisibility(conditions.itemFilter, item);
    });
    const instance: Instance =
      previous?.type === type ? previous : { element, type, scope, slots: new Map() };
    Object.assign(instance, { element, scope });
    const view = this.#show(instance, key, pass);
    if (!view) return undefined;

    for (const [path, bindings] of Object.entries(element.watch ?? {}))
      this.watchers.push({ path, bindings, scope });
    pass.ancestors.add(key);
    for (const slot of new Set([...slots.keys(), ...instance.slots.keys()])) {
      const parent = own(view.slots, slot) ?? (slot === "default" ? view.element : undefined);
      if (parent) {
        const before = instance.slots.get(slot) ?? new Map();
        instance.slots.set(slot, this.#fill(parent, before, slots.get(slot) ?? [], pass));
      } else {
        this.#effects.report(problem("spec-element-invalid", `${quote(type)} has no slot ${quote(slot)}.`));
      }
    }
    pass.ancestors.delete(key);
    return instance;
  }

  /** Brings an instance's view up to date. Gives nothing while its props wait for state. */
  #show(instance: Instance, key: string, pass: Pass): ComponentView | undefined {
    const { type, scope } = instance;
    const definition = own(this.#settings.catalog.components, type);
    const component = own(this.#settings.components, type);
    if (!definition || !component) {
      throw problem(
        "spec-component-unknown",
        `The element ${quote(key)} has the unknown type ${quote(type)}.`,
      );
    }
    const written = instance.element.props ?? {};
    if (!isObject(written))
      throw problem("spec-props-invalid", `The props of ${quote(key)} are not an object.`);
    const resolved = pass.serialize(resolveElementProps(written, scope));
    if (resolved === instance.shown) return instance.view;
    try {
      const of = `The props of ${quote(key)}`;
      this.#build(
        instance,
        component,
        validate(definition.props, JSON.parse(resolved), "spec-props-invalid", of),
      );
      instance.shown = resolved;
      return instance.view;
    } catch (error) {
      if (!(error instanceof CasementError)) {
        throw problem("spec-component-failed", `${quote(type)} threw while showing ${quote(key)}.`);
      }
      // A field must not vanish under someone whose half-typed value does not fit yet.
      const isField = instance.view && resolveBindings(written, scope);
      const mayAwaitState = !pass.isComplete && resolved !== JSON.stringify(written);
      if (!mayAwaitState) this.#effects.report(error);
      return isField ? instance.view : undefined;
    }
  }

  #build(instance: Instance, component: Component, props: UIElement["props"]): void {
    const old = instance.view;
    if (old?.update) return old.update(props);
    const made = component({
      props,
      emit: async (event) => {
        if (instance.view) await this.#effects.run(own(instance.element.on, event), instance.scope);
      },
      setProp: (name, value) => {
        const path = own(resolveBindings(instance.element.props ?? {}, instance.scope), name);
        if (instance.view && path !== undefined) this.#effects.setState(path, value);
      },
    });
    const view = made instanceof Element ? { element: made } : made;
    if (!(view.element instanceof Element)) throw new TypeError("A component must give an element.");
    view.update?.(props);
    instance.view = view;
    old?.element.replaceWith(view.element);
    old?.dispose?.();
  }

  #remove(instance: Instance): void {
    const { view } = instance;
    // First, so that the blur of a removed field emits nothing.
    instance.view = undefined;
    for (const children of instance.slots.values())
      for (const child of children.values()) this.#remove(child);
    view?.element.remove();
    try {
      view?.dispose?.();
    } catch {
      this.#effects.report(problem("spec-component-failed", `${quote(instance.type)} threw in dispose.`));
    }
  }
}

function slotsOf(
  element: UIElement,
  scope: Scope,
  isShown: (item: Scope) => boolean,
): Map<string, Iterable<Wanted>> {
  const lists = Object.entries({ default: element.children ?? [], ...element.slots });
  const itemScopes = element.repeat ? repeatScopes(element.repeat, scope, isShown) : undefined;
  return new Map(
    lists.map(([slot, keys]) => {
      if (!Array.isArray(keys)) throw new TypeError("Children must be a list.");
      return [slot, eachChild(keys, (slot === "default" && itemScopes) || [["", scope]])];
    }),
  );
}

/** Lazy, so that a huge product of items and children meets the limit before it is built. */
function* eachChild(keys: string[], scopes: [string, Scope][]): Iterable<Wanted> {
  for (const [item, scope] of scopes) {
    for (const key of keys) yield { name: JSON.stringify([item, key]), key, scope };
  }
}

function repeatScopes(
  repeat: NonNullable<UIElement["repeat"]>,
  outer: Scope,
  isShown: (item: Scope) => boolean,
): [string, Scope][] {
  const path = resolveRepeatStatePath(repeat.statePath, outer.repeatBasePath);
  const items = path === undefined ? undefined : getByPath(outer.stateModel, path);
  if (path === undefined || !Array.isArray(items)) return [];
  return items.flatMap((repeatItem, repeatIndex): [string, Scope][] => {
    const scope = {
      ...outer,
      repeatItem,
      repeatIndex,
      repeatBasePath: resolveRepeatItemStatePath(path, repeatIndex),
    };
    const id = (repeat.key ? getByPath(repeatItem, repeat.key) : undefined) ?? repeatIndex;
    return isShown(scope) ? [[JSON.stringify(id), scope]] : [];
  });
}

/** Puts `nodes` in order, after the component's own. The one with the focus stays, as a move would blur it. */
function place(parent: ParentNode, nodes: Element[]): void {
  const wanted = new Set<Node>(nodes);
  let cursor: Node | null = [...parent.childNodes].find((node) => wanted.has(node)) ?? null;
  for (const node of nodes) {
    const stays = node === cursor || (node.parentNode === parent && node.matches(":focus-within"));
    if (stays) cursor = node.nextSibling;
    else parent.insertBefore(node, cursor);
  }
}

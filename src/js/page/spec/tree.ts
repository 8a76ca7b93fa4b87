import {
  evaluateVisibility,
  resolveElementProps,
  resolveRepeatStatePath,
  splitRepeatVisibility,
  type PropResolutionContext as Scope,
  type UIElement,
} from "@json-render/core";
import type { CasementError } from "../../shared/error.js";
import { checkActions, type Watcher } from "./actions.js";
import { isSameScope, listed, place, repeated, type Repeat, type Wanted } from "./children.js";
import { meter, type SpecDocument } from "./document.js";
import { Instance, type Effects } from "./instance.js";
import { keysOf } from "./pointer.js";
import { isObject, own, pastLimit, problem, quote } from "./problems.js";
import { Readers, statePathsIn } from "./readers.js";
import type { Settings } from "./types.js";

interface Slot {
  parent: ParentNode;
  owner: Node | undefined;
  nodes: Node[];
}

/** A place for an element. It has no instance while the element is missing, hidden or faulty. */
interface Node extends Wanted {
  slot: Slot;
  index: number;
  instance?: Instance;
  slots: Map<string, Slot>;
  /** Characters of its resolved props. */
  size: number;
  stopReading: (() => void)[];
}

interface Pass {
  document: SpecDocument;
  isComplete: boolean;
  /** Whether it visits every node, and not only those that a write concerns. */
  isWhole: boolean;
  serialize(value: unknown): string;
  elementsLeft: number;
}

const newNode = (wanted: Wanted, slot: Slot): Node => ({
  ...wanted,
  slot,
  index: 0,
  slots: new Map(),
  size: 0,
  stopReading: [],
});

const elementOf = (node: Node | undefined): Element | undefined => node?.instance?.view?.element;

function ancestorsOf(node: Node): Node[] {
  const found: Node[] = [];
  for (let above = node.slot.owner; above; above = above.slot.owner) found.push(above);
  return found;
}

/** The element of the closest node that has one, from `index` on in the direction of `step`. */
function closestElement(nodes: Node[], index: number, step: 1 | -1): Element | undefined {
  while (nodes[index] && !elementOf(nodes[index])) index += step;
  return elementOf(nodes[index]);
}

/**
 * Keeps the host's components in step with a spec. A node that stays is not moved or rebuilt, and
 * one that no write concerns is not visited.
 */
export class Tree {
  readonly #settings: Settings;
  readonly #effects: Effects;
  readonly #top: Slot;
  readonly #readers = new Readers<{ node: Node; isList: boolean }>();
  readonly #watching = new Set<Instance>();
  /** Nodes to visit, each with the first row of its list that may have changed. */
  readonly #stale = new Map<Node, number>();
  #needsWholePass = true;
  #nodeCount = 0;
  #size = 0;

  constructor(settings: Settings, effects: Effects) {
    this.#settings = settings;
    this.#effects = effects;
    this.#top = { parent: settings.container, owner: undefined, nodes: [] };
  }

  get watchers(): Watcher[] {
    return [...this.#watching].flatMap(({ element, scope }) =>
      Object.entries(element.watch ?? {}).map(([path, bindings]) => ({ path, bindings, scope })),
    );
  }

  /** Takes the place of a write, from the spec's root. No keys stand for all of it. */
  changed(keys: string[]): void {
    if (keys.length < 2) return void (this.#needsWholePass = true);
    this.#readers.tell(keys, ({ node, isList }, member) => {
      const row = (isList && Number(member)) || 0;
      this.#stale.set(node, Math.min(row, this.#stale.get(node) ?? row));
    });
  }

  render(document: SpecDocument, isComplete: boolean): void {
    const { characters, elements } = this.#settings.limits;
    const isWhole = this.#needsWholePass;
    const pass = { document, isComplete, isWhole, serialize: meter(characters), elementsLeft: elements };
    this.#needsWholePass = false;
    if (pass.isWhole) {
      // No prototype, so that `$computed` cannot name `constructor`.
      const functions = Object.assign(Object.create(null), this.#settings.functions);
      const scope = { stateModel: document.state, functions };
      return this.#fill(this.#top, 0, listed([document.spec.root], scope, 0), pass);
    }
    const outerFirst = [...this.#stale.keys()]
      .map((node) => ({ node, depth: ancestorsOf(node).length }))
      .sort((a, b) => a.depth - b.depth);
    for (const { node } of outerFirst) if (this.#stale.has(node)) this.#updateInPlace(node, pass);
  }

  clear(): void {
    for (const node of this.#top.nodes.splice(0)) this.#remove(node);
  }

  #updateInPlace(node: Node, pass: Pass): void {
    this.#update(node, this.#stale.get(node) ?? 0, pass);
    const { parent, nodes } = node.slot;
    const element = elementOf(node);
    if (!element || element.parentNode === parent) return;
    const previous = closestElement(nodes, node.index - 1, -1);
    parent.insertBefore(
      element,
      previous ? previous.nextSibling : (closestElement(nodes, node.index + 1, 1) ?? null),
    );
  }

  /** Leaves the first `kept` nodes of a slot alone, and makes the rest into `wanted`. */
  #fill(slot: Slot, kept: number, wanted: Iterable<Wanted>, pass: Pass): void {
    const spare = new Map<string, Node[]>();
    for (const node of slot.nodes.splice(kept).reverse()) {
      if (!spare.get(node.name)?.push(node)) spare.set(node.name, [node]);
    }
    const updates: [Node, Scope][] = [];
    try {
      for (const { name, key, scope, row } of wanted) {
        if (pass.elementsLeft-- <= 0) throw pastLimit("elements");
        const node = spare.get(name)?.pop() ?? newNode({ name, key, scope, row }, slot);
        Object.assign(node, { row, index: slot.nodes.push(node) - 1 });
        updates.push([node, scope]);
      }
    } catch (error) {
      this.#report(error, slot.owner?.key);
    }
    for (const node of [...spare.values()].flat()) this.#remove(node);
    for (const [node, scope] of updates) {
      const isCurrent = !pass.isWhole && node.stopReading.length > 0 && isSameScope(node.scope, scope);
      node.scope = scope;
      if (!isCurrent) this.#update(node, 0, pass);
    }
    const elements = updates.flatMap(([node]) => elementOf(node) ?? []);
    place(slot.parent, elements, closestElement(slot.nodes, kept - 1, -1));
  }

  #update(node: Node, firstRow: number, pass: Pass): void {
    this.#forget(node);
    try {
      if (this.#nodeCount >= this.#settings.limits.elements) throw pastLimit("elements");
      this.#nodeCount++;
      this.#read(node, ["elements", node.key]);
      if (this.#show(node, firstRow, pass)) return;
    } catch (error) {
      this.#report(error, node.key);
    }
    this.#empty(node);
  }

  #report(error: unknown, key: string | undefined): void {
    // What a limit left out must come back when any other part makes room.
    if ((error as CasementError)?.code === "spec-limit") this.#needsWholePass = true;
    this.#effects.report(error, problem("spec-element-invalid", `The element ${quote(key)} is malformed.`));
  }

  #read(node: Node, keys: string[], isList = false): void {
    node.stopReading.push(this.#readers.add(keys, { node, isList }));
  }

  /** Counts what a node shows, since a small spec can name one large value many times. */
  #measure(node: Node, value: unknown, pass: Pass): string {
    const text = pass.serialize(value);
    if (this.#size + text.length > this.#settings.limits.characters) throw pastLimit("characters");
    this.#size += text.length;
    node.size += text.length;
    return text;
  }

  /** Whether the node has anything to show. */
  #show(node: Node, firstRow: number, pass: Pass): boolean {
    const { key, scope } = node;
    const element = own(pass.document.spec.elements, key);
    if (element === undefined) {
      if (!pass.isComplete) return false;
      throw problem("spec-element-missing", key ? `There is no element ${quote(key)}.` : "There is no root.");
    }
    const ancestors = ancestorsOf(node);
    if (ancestors.some((above) => above.key === key))
      throw problem("spec-cycle", `The element ${quote(key)} contains itself.`);
    if (ancestors.length >= this.#settings.limits.depth) throw pastLimit("depth");
    const [props, visible] = [element.props ?? {}, element.visible ?? undefined];
    if (!isObject(props))
      throw problem("spec-props-invalid", `The props of ${quote(key)} are not an object.`);
    if (pass.isComplete && pass.isWhole) checkActions(element, this.#settings, this.#effects.report);

    // Expressions take time too, even where they hide everything.
    pass.serialize([props, visible]);
    for (const path of new Set(statePathsIn([props, visible], scope.repeatBasePath)))
      this.#read(node, ["state", ...keysOf(path)]);
    const conditions = element.repeat
      ? splitRepeatVisibility(visible)
      : { container: visible, itemFilter: undefined };
    if (!evaluateVisibility(conditions.container, scope)) return false;

    if (node.instance?.type !== element.type) this.#empty(node);
    const instance = (node.instance ??= new Instance(element, scope, this.#settings, this.#effects));
    Object.assign(instance, { element, scope });
    const resolved = this.#measure(node, resolveElementProps(props, scope), pass);
    if (!instance.show(key, resolved, pass.isComplete)) return false;
    if (element.watch) this.#watching.add(instance);

    const path = element.repeat && resolveRepeatStatePath(element.repeat.statePath, scope.repeatBasePath);
    if (path !== undefined && element.repeat) this.#read(node, ["state", ...keysOf(path)], true);
    const isShown = (item: Scope): boolean => {
      pass.serialize(conditions.itemFilter);
      return evaluateVisibility(conditions.itemFilter, item);
    };
    const repeat =
      element.repeat && path !== undefined ? { path, idKey: element.repeat.key, isShown } : undefined;
    this.#fillSlots(node, element, repeat, firstRow, pass);
    return true;
  }

  #fillSlots(node: Node, element: UIElement, repeat: Repeat | undefined, firstRow: number, pass: Pass): void {
    const view = node.instance?.view;
    const children = element.repeat && !repeat ? [] : (element.children ?? []);
    const lists = new Map(Object.entries({ default: children, ...element.slots }));
    for (const name of new Set([...lists.keys(), ...node.slots.keys()])) {
      const keys = lists.get(name) ?? [];
      if (!Array.isArray(keys)) throw new TypeError("Children must be a list.");
      const parent = own(view?.slots, name) ?? (name === "default" ? view?.element : undefined);
      if (!parent) {
        this.#effects.report(
          problem("spec-element-invalid", `${quote(element.type)} has no slot ${quote(name)}.`),
        );
        continue;
      }
      const slot = node.slots.get(name) ?? { parent, owner: node, nodes: [] };
      const isFresh = pass.isWhole || slot.parent !== parent;
      node.slots.set(name, Object.assign(slot, { parent }));
      const { nodes } = slot;
      if (repeat && name === "default") {
        const from = isFresh ? 0 : firstRow;
        const kept = nodes.findLastIndex(({ row }) => row < from) + 1;
        this.#fill(slot, kept, repeated(keys, node.scope, from, repeat), pass);
      } else {
        let kept = 0;
        if (!isFresh && nodes[0] && isSameScope(nodes[0].scope, node.scope))
          while (kept < nodes.length && nodes[kept]?.key === keys[kept]) kept++;
        this.#fill(slot, kept, listed(keys, node.scope, kept), pass);
      }
    }
  }

  /** Takes a node out of every count and index, until its next update. */
  #forget(node: Node): void {
    if (node.stopReading.length > 0) this.#nodeCount--;
    for (const stop of node.stopReading.splice(0)) stop();
    this.#stale.delete(node);
    this.#size -= node.size;
    node.size = 0;
  }

  #empty(node: Node): void {
    const { instance } = node;
    if (!instance) return;
    this.#watching.delete(instance);
    node.instance = undefined;
    instance.remove(() => {
      for (const { nodes } of node.slots.values()) for (const child of nodes) this.#remove(child);
    });
    node.slots.clear();
  }

  #remove(node: Node): void {
    this.#forget(node);
    this.#empty(node);
  }
}

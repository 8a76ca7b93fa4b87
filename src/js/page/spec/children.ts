// Which children an element has, and where their elements go.
import {
  getByPath,
  resolveRepeatItemStatePath,
  type PropResolutionContext as Scope,
} from "@json-render/core";

export interface Wanted {
  /** Lasts from one render to the next. */
  name: string;
  key: string;
  scope: Scope;
  /** The index of its item, or without `repeat` its own. */
  row: number;
}

export interface Repeat {
  path: string;
  idKey: string | undefined;
  isShown(item: Scope): boolean;
}

export function* listed(keys: string[], scope: Scope, firstRow: number): Iterable<Wanted> {
  for (let row = firstRow; row < keys.length; row++) {
    const key = keys[row] as string;
    yield { name: key, key, scope, row };
  }
}

/** Lazy, so that a huge product of items and children meets the limit before it is built. */
export function* repeated(keys: string[], outer: Scope, firstRow: number, repeat: Repeat): Iterable<Wanted> {
  const items = getByPath(outer.stateModel, repeat.path);
  for (let row = firstRow; Array.isArray(items) && row < items.length; row++) {
    const repeatItem: unknown = items[row];
    const repeatBasePath = resolveRepeatItemStatePath(repeat.path, row);
    const scope = { ...outer, repeatItem, repeatIndex: row, repeatBasePath };
    if (!repeat.isShown(scope)) continue;
    const id = (repeat.idKey ? getByPath(repeatItem, repeat.idKey) : undefined) ?? row;
    for (const key of keys) yield { name: JSON.stringify([id, key]), key, scope, row };
  }
}

export const isSameScope = (a: Scope, b: Scope): boolean =>
  a.stateModel === b.stateModel && a.repeatItem === b.repeatItem && a.repeatBasePath === b.repeatBasePath;

/**
 * Puts `elements` in order after `previous`, or else after the component's own nodes. The one with
 * the focus stays, as a move would blur it.
 */
export function place(parent: ParentNode, elements: Element[], previous: Element | undefined): void {
  const wanted = new Set<Node>(elements);
  let cursor: Node | null = previous
    ? previous.nextSibling
    : ([...parent.childNodes].find((node) => wanted.has(node)) ?? null);
  for (const element of elements) {
    const stays = element === cursor || (element.parentNode === parent && element.matches(":focus-within"));
    if (stays) cursor = element.nextSibling;
    else parent.insertBefore(element, cursor);
  }
}

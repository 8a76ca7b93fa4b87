// How the guard gets between a widget and the browser.
import { listenForGestures } from "./gestures.js";

/** @type {[string, (event: any) => unknown][]} */
const windowListeners = [];
/** @type {[string, (event: any) => unknown][]} */
const treeListeners = [];

/** @type {(target: EventTarget, listeners: typeof windowListeners) => void} */
function listenOn(target, listeners) {
  for (const [type, listener] of listeners) target.addEventListener(type, listener, true);
}

/** @type {(type: string, listener: (event: any) => unknown) => void} */
export const on = (type, listener) => void windowListeners.push([type, listener]);

/** Also in shadow roots and on detached elements, whose events the window does not see. @type {typeof on} */
export function onAnyTree(type, listener) {
  on(type, listener);
  treeListeners.push([type, listener]);
}

/**
 * Replaces a method, if this browser has it.
 * @type {(owner: any, name: string, replacement: (original: (...args: any[]) => any, self: any, ...args: any[]) => unknown) => void}
 */
export function wrap(owner, name, replacement) {
  const original = owner?.[name];
  if (!original) return;
  owner[name] = function (/** @type {unknown[]} */ ...args) {
    return replacement(original.bind(this), this, ...args);
  };
}

/** Gives a function that has `run` called after `ms`, once however often it is asked meanwhile. @type {(run: () => void, ms: number) => () => void} */
export function soon(run, ms) {
  let timer = 0;
  function fire() {
    timer = 0;
    run();
  }
  return () => void (timer ||= window.setTimeout(fire, ms));
}

/** Starts what `on` and `onAnyTree` have collected. */
export function startListening() {
  const listen = () => (listenForGestures(), listenOn(window, windowListeners));
  listen();
  // Opening a document erases every listener, and writing to a finished one opens it.
  new MutationObserver(listen).observe(document, { childList: true });
  wrap(Document.prototype, "open", (open, _, ...args) => [open(...args), listen()][0]);
  wrap(Element.prototype, "attachShadow", (attach, _, init) => {
    const root = attach(init);
    listenOn(root, treeListeners);
    return root;
  });
  for (const name of ["click", "dispatchEvent"]) {
    wrap(HTMLAnchorElement.prototype, name, (fire, link, event) => {
      if (!link.isConnected) listenOn(link, treeListeners);
      // File-saving libraries make a click that could not be kept from navigating.
      const isUnstoppable = event?.type === "click" && !event.cancelable;
      return fire(
        isUnstoppable ? new MouseEvent("click", { bubbles: event.bubbles, cancelable: true }) : event,
      );
    });
  }
}

/** @type {WeakSet<Event>} */
const acted = new WeakSet();

/**
 * Runs `act` after the widget's own listeners, wherever the event stops, unless they cancel it.
 * An event gets one such act.
 * @type {(event: Event, act: () => void) => void}
 */
export function asDefault(event, act) {
  const path = event.composedPath();
  const done = new AbortController();
  /** @type {(seen: Event) => void} */
  const check = (seen) => {
    if (seen !== event || !(event.cancelBubble || !event.bubbles || event.currentTarget === path.at(-1)))
      return;
    done.abort();
    if (event.defaultPrevented || acted.has(event)) return;
    acted.add(event);
    act();
  };
  for (const node of path) node.addEventListener(event.type, check, { signal: done.signal });
  setTimeout(() => done.abort());
}

/** The innermost element on an event's way that matches. @type {(event: Event, selector: string) => any} */
export const reached = (event, selector) =>
  event
    .composedPath()
    .find((node) => node instanceof Element && Element.prototype.matches.call(node, selector));

/** A name in the markup can hide the document's own method. @type {(selector: string) => HTMLElement[]} */
export const findAll = (selector) => [
  .../** @type {NodeListOf<HTMLElement>} */ (Document.prototype.querySelectorAll.call(document, selector)),
];

// What the crate needs from the host page that web-sys has no short way to say.
import { safely } from "../../shared/json.js";

/** @type {WeakMap<object, (event: MessageEvent) => void>} */
const receivers = new WeakMap();
/** @type {WeakMap<Window, number>} */
const routeCounts = new WeakMap();

/** @type {(event: MessageEvent) => void} */
function dispatch(event) {
  const source = /** @type {Window | null} */ (event.source);
  if (source) (receivers.get(source) ?? receivers.get(source.parent))?.(event);
}

/**
 * Passes on the messages that `frame`, or a child of it, posts to `target`. One listener serves
 * every frame, so a message costs the same however many there are. Returns the way to stop.
 * @type {(target: Window, frame: Window, receive: (event: MessageEvent) => void) => () => void}
 */
export function route(target, frame, receive) {
  const count = (/** @type {number} */ change) =>
    routeCounts.set(target, (routeCounts.get(target) ?? 0) + change);
  receivers.set(frame, receive);
  count(1);
  target.addEventListener("message", dispatch);
  return () => {
    receivers.delete(frame);
    if (!count(-1).get(target)) target.removeEventListener("message", dispatch);
  };
}

/** @type {(holder: Window | undefined) => Window | undefined} */
export const innerWindow = (holder) => (holder?.length ? holder[0] : undefined);

/** Nobody waits for a message to a window that has gone. @type {(target: Window | undefined, message: unknown, origin: string) => void} */
export const post = (target, message, origin) => safely(() => target?.postMessage(message, origin));

/** @type {(frame: Element) => boolean} */
export const userActsIn = (frame) => !!navigator.userActivation?.isActive && focusedElement() === frame;

/** @type {(value: any) => boolean} */
export const isContainer = (value) =>
  [Node.ELEMENT_NODE, Node.DOCUMENT_FRAGMENT_NODE].includes(safely(() => value.nodeType));

/**
 * Shows a popover above the page. That also puts it above an open consent dialog, which takes the
 * event as its cue to rise again.
 * @type {(element: HTMLElement) => void}
 */
export function raise(element) {
  // It throws if the element is not in the page.
  safely(() => element.showPopover());
  dispatchEvent(new Event("casement-raised"));
}

/**
 * Puts everything around `element` out of reach, but for dialogs and popovers, which show above it.
 * Returns the way to undo that.
 * @type {(element: Element) => () => void}
 */
export function makeOthersInert(element) {
  /** @type {Element[]} */
  const others = [];
  for (let node = /** @type {any} */ (element); node; node = node.parentNode ?? node.host) {
    const siblings = /** @type {Element[]} */ ([...(node.parentNode?.children ?? [])]);
    others.push(
      ...siblings.filter((other) => other !== node && !other.matches("[inert], dialog, [popover]")),
    );
  }
  for (const other of others) other.toggleAttribute("inert", true);
  return () => others.forEach((other) => other.removeAttribute("inert"));
}

/** @type {(element: Element, report: () => void) => () => void} */
export function watchSize(element, report) {
  const observer = new ResizeObserver(report);
  observer.observe(element);
  return () => observer.disconnect();
}

/** Widgets share the processor, so one that has to start in view gets this long before those around it. */
const HEAD_START_MS = 600;
/** While one widget after another scrolls into view, none starts until this long after the last. */
const SETTLE_MS = 150;
let [cameAt, inViewStartAt, othersStartAt] = [0, 0, 0];

/**
 * Reports whether `element` is about to be seen, in the page or a scroller. Returns the way to stop.
 * @type {(element: Element, report: (isNear: boolean) => void) => () => void}
 */
export function watchNearness(element, report) {
  let [isNear, isInView, wasOutOfView, timer] = [false, false, false, 0];
  /** @type {(near: boolean) => void} */
  const set = (near) => {
    clearTimeout(timer);
    report((isNear = near));
  };
  const awaitTurn = () => {
    clearTimeout(timer);
    const left = (isInView ? inViewStartAt : othersStartAt) - performance.now();
    if (left > 0) timer = window.setTimeout(awaitTurn, left);
    else set(true);
  };
  const around = new IntersectionObserver(
    (entries) => {
      clearTimeout(timer);
      if (entries.at(-1)?.isIntersecting) timer = window.setTimeout(awaitTurn);
      else set(false);
    },
    { rootMargin: "600px 0px", scrollMargin: "600px 0px" },
  );
  const inView = new IntersectionObserver((entries) => {
    const { isIntersecting = false, time = 0 } = entries.at(-1) ?? {};
    isInView = isIntersecting;
    wasOutOfView ||= !isInView;
    if (isNear || !isInView) return;
    // Those that come in one frame have almost the same time.
    if (wasOutOfView && time > cameAt + 10 && time < othersStartAt) inViewStartAt = time + SETTLE_MS;
    [cameAt, othersStartAt] = [time, time + HEAD_START_MS];
    awaitTurn();
  });
  for (const observer of [around, inView]) observer.observe(element);
  return () => {
    clearTimeout(timer);
    for (const observer of [around, inView]) observer.disconnect();
  };
}

export const announceFreed = () => void dispatchEvent(new Event("casement-freed"));

/** Reports each `PageNews`, and first whether the tab is visible. @type {(report: (news: string) => void) => () => void} */
export function watchPage(report) {
  const end = new AbortController();
  const { signal } = end;
  const reportSight = () => signal.aborted || report(document.hidden ? "hidden" : "visible");
  document.addEventListener("visibilitychange", reportSight, { signal });
  for (const [type, news] of Object.entries({
    online: "online",
    "casement-freed": "freed",
    beforeprint: "printing",
  }))
    addEventListener(type, () => report(news), { signal });
  queueMicrotask(reportSight);
  return () => end.abort();
}

/** A srcdoc frame inherits this page's policy. Throws where Trusted Types are required. */
export function runsInlineScripts() {
  const probe = document.createElement("script");
  probe.text = "document.currentScript.id='ran'";
  document.documentElement.appendChild(probe).remove();
  return probe.id === "ran";
}

/** @returns {object} */
export const browserContext = () => ({
  locale: navigator.language,
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
  platform: "web",
  deviceCapabilities: { touch: navigator.maxTouchPoints > 0, hover: matchMedia("(hover: hover)").matches },
});

/** @returns {Element | null} */
export function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @type {(file: File) => void} */
export function saveFile(file) {
  // As opaque bytes, so that no browser shows a widget's HTML on the host's origin.
  const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  setTimeout(URL.revokeObjectURL, 10_000, href);
}

/** Whether this is a press of Escape that nothing else has dealt with. @type {(event: KeyboardEvent) => boolean} */
export const isEscape = (event) => event.key === "Escape" && !event.defaultPrevented;

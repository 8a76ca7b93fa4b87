// A router's history. It stays in the frame, so that the browser's Back button stays the page's.
import { on, wrap } from "./hooks.js";
import { reportLack } from "./reports.js";

export function keepHistory() {
  const { prototype } = History;
  const replace = prototype.replaceState.bind(history);
  /** Only the present entry can be out of date. @type {[state: unknown, url: string][]} */
  const entries = [];
  let present = 0;
  let hasFailedToRoute = false;
  // A router goes on to resolve its links against about:srcdoc, and that error has the same cause.
  on("error", ({ error }) => {
    if (hasFailedToRoute && error instanceof TypeError && /\bURL\b/.test(error.message))
      reportLack("routing", error);
  });

  /** @type {(state: unknown, url: string | URL | null | undefined) => void} */
  function arrive(state, url) {
    if (location.protocol !== "about:") return replace(state, "", url);
    // Of about:srcdoc only the fragment can change. A router that meets an error here reloads.
    const hash = /^(?:about:srcdoc)?(#.*)/s.exec(String(url))?.[1];
    hasFailedToRoute ||= !hash;
    if (!hash) reportLack("routing");
    replace(state, "", hash && `about:srcdoc${hash}`);
  }

  /** @type {(steps: number) => void} */
  function go(steps) {
    const entry = steps ? entries[present + steps] : undefined;
    if (!entry) return;
    const oldURL = location.href;
    entries[present] = [history.state, oldURL];
    present += steps;
    replace(entry[0], "", entry[1]);
    dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
    if (new URL(oldURL).hash !== location.hash)
      dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL: location.href }));
  }

  wrap(prototype, "replaceState", (_, __, state, title, url) => arrive(state, url));
  wrap(prototype, "pushState", (_, __, state, title, url) => {
    const left = /** @type {[unknown, string]} */ ([history.state, location.href]);
    arrive(state, url);
    entries.splice(present++, Infinity, left, left);
  });
  // An entry that setting location.hash made is the browser's own.
  for (const [name, steps] of Object.entries({ back: -1, forward: 1, go: 0 }))
    wrap(prototype, name, (native, _, given) =>
      entries.length ? void setTimeout(go, 0, steps || given) : native(given),
    );
}

// Runs a hook under React's own renderer and StrictMode, in Node. It draws nothing, so it needs little of a document.
import { Activity, createElement, StrictMode } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

export function renderHook(useHook, firstProps) {
  globalThis.window ??= { HTMLIFrameElement: Map };
  const listens = { addEventListener() {} };
  const root = createRoot({ nodeType: 1, tagName: "DIV", ownerDocument: listens, ...listens });
  let props;
  function Probe() {
    handle.current = useHook(props);
    return null;
  }
  const draw = (mode) =>
    flushSync(() =>
      root.render(createElement(StrictMode, null, createElement(Activity, { mode }, createElement(Probe)))),
    );
  const handle = {
    render: (next) => ((props = next), draw("visible")),
    /** As Next.js keeps a page that the user has left. */
    hideAndShow: () => (draw("hidden"), draw("visible")),
    unmount: () => root.unmount(),
  };
  handle.render(firstProps);
  return handle;
}

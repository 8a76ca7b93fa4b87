// Runs in the frame around a widget. It tells the host what only this frame can see.
(() => {
  /** @type {(casement: string) => void} */
  const tell = (casement) => parent.postMessage({ casement }, "*");
  const { style } = document.documentElement;
  let loads = 0;

  document.addEventListener(
    "load",
    ({ target }) => {
      if (!(target instanceof HTMLIFrameElement)) return;
      // A frame that is about to be written to first loads as an empty page.
      const isEmpty = loads === 0 && !target.srcdoc && target.contentDocument?.URL === "about:blank";
      if (!isEmpty && loads++) tell("reloaded");
    },
    true,
  );
  addEventListener("securitypolicyviolation", ({ effectiveDirective, disposition }) => {
    if (effectiveDirective === "frame-src" && disposition === "enforce") tell("left");
  });
  addEventListener("message", ({ source, data }) => {
    if ((source === parent || source === parent.parent) && data?.casement === "theme")
      style.colorScheme = data.theme;
  });
  if (location.href === "about:srcdoc" && document.baseURI !== location.href) tell("base-blocked");
})();

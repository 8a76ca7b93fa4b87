// The first script of every widget document. It gives the widget a private port as `window.parent`
// and turns navigation into requests. It runs in the widget's realm, so no security rests on it.
(() => {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const colorScheme = /** @type {HTMLMetaElement} */ (script.previousElementSibling);
  const { nonce, flags = "" } = script.dataset;
  script.remove();

  const { port1: port, port2: hostPort } = new MessageChannel();
  const post = port.postMessage.bind(port);
  // The widget can write to the port but never sees this number, so it cannot claim a gesture.
  const proof = Number(crypto.getRandomValues(new BigUint64Array(1))[0]) + 1;
  parent.parent.postMessage({ casement: "port", nonce, proof }, "*", [hostPort]);

  // Bound before the widget runs, since whoever saw the listener could call it with a forged event.
  const addListener = addEventListener.bind(window);
  /** @type {(event: any) => unknown} */
  const onGesture = (event) => event.isTrusted && event.key !== "Escape" && post(proof);

  /** @type {(message: any) => void} */
  const send = (message) => {
    const id = message?.id;
    try {
      // The id goes first, so that the host can refuse an oversized request without parsing it.
      post(JSON.stringify(id === undefined ? message : { id, ...message }));
    } catch {
      post({ id: typeof id === "number" || typeof id === "string" ? id : null });
    }
  };
  /** @type {(method: string, params?: object, id?: string) => void} */
  const tell = (method, params, id) => send({ jsonrpc: "2.0", id, method, params });

  port.postMessage = send;
  Object.assign(window, { parent: port });
  port.onmessage = ({ data }) => {
    if (typeof data !== "string") return void (colorScheme.content = data.theme);
    const message = JSON.parse(data);
    if (message.id === "casement-probe") send({ jsonrpc: "2.0", id: message.id, result: {} });
    else if (!String(message.id).startsWith("casement-link"))
      dispatchEvent(new MessageEvent("message", { data: message, source: port }));
  };

  let links = 0;
  /** @type {(href: string) => void} */
  const openLink = (href) => {
    const url = URL.canParse(href, document.baseURI) ? new URL(href, document.baseURI).href : href;
    tell("ui/open-link", { url }, `casement-link-${links++}`);
  };
  window.open = (url) => (openLink(String(url ?? "")), null);

  /** @type {(hash: string) => void} */
  const scrollToHash = (hash) => {
    if (hash !== "#") location.hash = hash;
    (
      document.querySelector(":target") ?? (/^#(top)?$/i.test(hash) ? document.documentElement : null)
    )?.scrollIntoView();
  };

  /**
   * Runs `act` after the widget's own listeners, wherever the event stops, unless they cancel it.
   * @type {(event: Event, act: () => void) => void}
   */
  const asDefault = (event, act) => {
    const path = event.composedPath();
    const done = new AbortController();
    /** @type {(seen: Event) => void} */
    const check = (seen) => {
      if (seen !== event || !(event.cancelBubble || !event.bubbles || event.currentTarget === path.at(-1)))
        return;
      done.abort();
      if (!event.defaultPrevented) act();
    };
    for (const node of path) node.addEventListener(event.type, check, { signal: done.signal });
    setTimeout(() => done.abort());
  };

  /** @type {(event: Event) => void} */
  const onClick = (event) => {
    const elements = event.composedPath().filter((node) => node instanceof Element);
    const link = elements.find((element) => element.matches("a[*|href], area[href]"));
    const button = /** @type {HTMLButtonElement | undefined} */ (
      elements.find((e) => e.matches("button, input"))
    );
    if (button?.type === "submit" && button.form && !flags.includes("forms")) {
      asDefault(event, () => tell("casement/form"));
    }
    if (!link || /** @type {MouseEvent} */ (event).button > 1) return;
    if (link.hasAttribute("download") && flags.includes("downloads")) return;
    asDefault(event, () => {
      event.preventDefault();
      const href = (
        link.getAttribute("href") ??
        link.getAttributeNS("http://www.w3.org/1999/xlink", "href") ??
        ""
      ).trim();
      if (href[0] === "#") scrollToHash(href);
      else openLink(href);
    });
  };

  /** @type {(event: Event) => void} */
  const onSubmit = (event) => {
    const form = /** @type {HTMLFormElement} */ (event.target);
    if (form.method !== "dialog") asDefault(event, () => event.preventDefault());
  };

  /** @type {(target: EventTarget) => void} */
  const watchNavigation = (target) => {
    for (const type of ["click", "auxclick"]) target.addEventListener(type, onClick, true);
    target.addEventListener("submit", onSubmit, true);
  };

  // Events in a closed shadow root or on a detached link do not show their link to the window.
  const { attachShadow } = Element.prototype;
  const { click } = HTMLElement.prototype;
  Element.prototype.attachShadow = function (init) {
    const root = attachShadow.call(this, init);
    watchNavigation(root);
    return root;
  };
  HTMLElement.prototype.click = function () {
    if (!this.isConnected) watchNavigation(this);
    click.call(this);
  };

  /** @type {(error: any, line?: number) => void} */
  const reportError = (error, line) =>
    tell("casement/error", {
      name: error?.name,
      message: String(error?.message ?? error).slice(0, 1000),
      line,
    });

  /** @type {(source: any) => boolean} */
  const isInside = (source) =>
    source === window || (!!source && source.parent !== source && isInside(source.parent));

  /** @type {Record<string, (event: any) => unknown>} */
  const listeners = {
    // Many hand-written widgets do not check who a message is from.
    message: (event) => event.isTrusted && !isInside(event.source) && event.stopImmediatePropagation(),
    pagehide: (event) => event.isTrusted && !event.persisted && post(0),
    keydown: (event) => event.key === "Escape" && asDefault(event, () => tell("casement/escape")),
    error: (event) =>
      event.error !== undefined &&
      !event.message.startsWith("ResizeObserver") &&
      reportError(event.error ?? event.message, event.lineno),
    unhandledrejection: (event) => reportError(event.reason),
    securitypolicyviolation: (event) =>
      event.disposition !== "report" &&
      // zod, in every SDK widget, tries an empty function. That is no reason to grant eval.
      !(event.blockedURI === "eval" && /^\(?(function anonymous)?\(\s*\)\s*{\s*}\)?$/.test(event.sample)) &&
      tell("casement/violation", {
        directive: event.effectiveDirective,
        blocked: event.blockedURI.slice(0, 400),
        inherited: !event.originalPolicy.includes("form-action 'none'; object-src 'none'"),
      }),
  };

  const listen = () => {
    addListener("pointerdown", onGesture, true);
    addListener("mousedown", onGesture, true);
    addListener("keydown", onGesture, true);
    watchNavigation(window);
    for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener, true);
  };
  listen();
  // document.open() erases every listener.
  new MutationObserver(listen).observe(document, { childList: true });
})();

// The private port to the host, which the widget knows as `window.parent`.

const { port1: port, port2: hostPort } = new MessageChannel();
/** Posts a value as it is. The widget has no way to this function. */
export const post = port.postMessage.bind(port);
let requests = 0;

/** @type {(message: any) => void} */
export function send(message) {
  const id = message?.id;
  try {
    // The id goes first, so that the host can refuse an oversized request without parsing it.
    post(JSON.stringify(id === undefined ? message : { id, ...message }));
  } catch {
    post({ id: typeof id === "number" || typeof id === "string" ? id : null });
  }
}

/** @type {(method: string, params?: object) => void} */
export const tell = (method, params) => send({ jsonrpc: "2.0", method, params });

/** A request whose answer nobody needs. @type {(method: string, params: object) => void} */
export const ask = (method, params) =>
  send({ jsonrpc: "2.0", id: `casement-link-${requests++}`, method, params });

/**
 * `takeNews` gets what the host tells the guard itself. `isTaken` sees each message of the widget's first, and may keep it back.
 * `isAnswered` does the same with each of the host's.
 * @type {(offer: object, takeNews: (news: any) => void, isTaken: (message: any) => boolean, isAnswered: (message: any) => boolean) => void}
 */
export function openChannel(offer, takeNews, isTaken, isAnswered) {
  parent.parent.postMessage({ casement: "port", ...offer }, "*", [hostPort]);
  port.postMessage = (message) => void (isTaken(message) || send(message));
  Object.assign(window, { parent: port });
  port.onmessage = ({ data }) => {
    if (typeof data !== "string") return takeNews(data);
    const message = JSON.parse(data);
    if (message.id === "casement-probe") send({ jsonrpc: "2.0", id: message.id, result: {} });
    else if (!String(message.id).startsWith("casement-link") && !isAnswered(message))
      dispatchEvent(new MessageEvent("message", { data: message, source: port }));
  };
}

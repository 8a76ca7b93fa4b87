// Runs a function in a frame of Chromium over the DevTools protocol. Chromium's driver takes some
// hundred milliseconds to enter a widget and leave it again, and this takes a few.
import { once } from "node:events";
import WebSocket from "ws";

export async function connectDevtools(address, timeout) {
  const { webSocketDebuggerUrl } = await (await fetch(`http://${address}/json/version`)).json();
  const socket = new WebSocket(webSocketDebuggerUrl, { perMessageDeflate: false, maxPayload: 0 });
  await once(socket, "open");

  const [waiting, sessions] = [new Map(), new Map()];
  let count = 0;
  function abandon(isLost) {
    for (const call of waiting.values())
      if (isLost(call)) call.settle({ error: { message: "The frame is gone." } });
  }
  socket.on("error", () => {}).on("close", () => abandon(() => true));
  socket.on("message", (text) => {
    const message = JSON.parse(text);
    waiting.get(message.id)?.settle(message);
    if (message.method === "Inspector.targetCrashed") abandon((call) => call.sessionId === message.sessionId);
    if (message.method === "Target.detachedFromTarget") {
      sessions.delete(message.params.targetId);
      abandon((call) => call.sessionId === message.params.sessionId);
    }
  });

  const send = (sessionId, method, params) =>
    new Promise((resolve, reject) => {
      const id = ++count;
      const timer = setTimeout(() => settle({ error: { message: "No answer came." } }), timeout).unref();
      function settle({ result, error }) {
        clearTimeout(timer);
        waiting.delete(id);
        const failure = error?.message ?? result.exceptionDetails?.exception.description;
        if (failure) reject(new Error(`${method}: ${failure}`));
        else resolve(result);
      }
      waiting.set(id, { sessionId, settle });
      socket.send(JSON.stringify({ id, sessionId, method, params }));
    });

  /** A document is known by its session and its object's id. `objectGroup` holds that object. */
  async function documentOf(targetId, objectGroup) {
    if (!sessions.has(targetId)) {
      const { sessionId } = await send(undefined, "Target.attachToTarget", { targetId, flatten: true });
      sessions.set(targetId, sessionId);
    }
    const session = sessions.get(targetId);
    const { result } = await send(session, "Runtime.evaluate", { expression: "document", objectGroup });
    return { session, objectId: result.objectId };
  }

  async function call({ session, objectId }, source, ...input) {
    const { result } = await send(session, "Runtime.callFunctionOn", {
      objectId,
      functionDeclaration: source,
      arguments: input.map((value) => ({ value })),
      awaitPromise: true,
    });
    return result;
  }

  /** The document in the iframe that `finder` gives, if it gives one. */
  async function enter(place, finder, objectGroup) {
    const { objectId } = await call(place, finder);
    if (!objectId) return undefined;
    const { node } = await send(place.session, "DOM.describeNode", { objectId });
    // A frame in another process is a target of its own.
    if (!node.contentDocument) return documentOf(node.frameId, objectGroup);
    const { backendNodeId } = node.contentDocument;
    const { object } = await send(place.session, "DOM.resolveNode", { backendNodeId, objectGroup });
    return { session: place.session, objectId: object.objectId };
  }

  return {
    /** Goes from `tab` into the frame that `outer` finds, then into those that `inner` finds. */
    async runInFrame({ tab, outer, inner, depth }, source, input) {
      const objectGroup = String(++count);
      const places = [await documentOf(tab, objectGroup)];
      try {
        while (places.length <= depth) {
          const next = await enter(places.at(-1), places.length === 1 ? outer : inner, objectGroup);
          if (!next) break;
          places.push(next);
        }
        if (places.length === 1) throw new Error(`No frame matches ${outer}`);
        return (await call(places.at(-1), source, input)).value;
      } finally {
        // A held object would keep a closed widget in memory.
        for (const { session } of places)
          send(session, "Runtime.releaseObjectGroup", { objectGroup }).catch(() => {});
      }
    },
    close: () => socket.terminate(),
  };
}

import type { Widget } from "../../shared/types/widget.js";

type Send = (method: keyof Widget, first?: unknown, second?: unknown) => never;

/** A widget's methods. The core sets its properties and dispatches its events. */
export function createHandle(send: (...args: Parameters<Send>) => unknown): Widget {
  const widget = new EventTarget() as Widget;
  return Object.assign(widget, {
    sendPartialInput: (input) => void send("sendPartialInput", input),
    sendInput: (input) => void send("sendInput", input),
    sendResult: (result) => void send("sendResult", result),
    cancel: (reason) => void send("cancel", reason),
    notify: (method, params = {}) => void send("notify", method, params),
    setDisplayMode: (mode) => (send("setDisplayMode", mode), widget.displayMode),
    listTools: async () => (send as Send)("listTools"),
    callTool: async (call) => (send as Send)("callTool", call),
    close: () => (send("close"), widget.closed),
  } satisfies Partial<Widget>);
}

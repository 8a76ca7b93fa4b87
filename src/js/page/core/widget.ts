import type { Core } from "#core";
import type { Widget } from "../../shared/types/widget.js";

/** A widget's methods. The core sets its properties and dispatches its events. */
export function createHandle(core: Core, number: number): Widget {
  const widget = new EventTarget() as Widget;
  return Object.assign(widget, {
    sendPartialInput: (input) => core.sendPartialInput(number, input),
    sendInput: (input) => core.sendInput(number, input),
    sendResult: (result) => core.sendResult(number, result),
    release: () => core.release(number),
    cancel: (reason) => core.cancel(number, reason),
    notify: (method, params = {}) => core.notifyWidget(number, method, params),
    setDisplayMode: (mode) => (core.setDisplayMode(number, mode), widget.displayMode),
    nextCall: (call = {}) => core.nextCall(number, call),
    present: async (panel) => core.present(number, panel),
    listTools: async () => core.listWidgetTools(number),
    callTool: async (call) => core.callWidgetTool(number, call),
    retry: () => core.retry(number),
    close: () => (core.closeWidget(number), widget.closed),
  } satisfies Partial<Widget>);
}

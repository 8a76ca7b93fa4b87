export type { StreamMessage } from "./calls.js";
export { agUiContext, messageText, type WidgetContext } from "./to-model.js";
export { type StreamWidgets, streamWidgets, type StreamWidgetsOptions } from "./widgets.js";

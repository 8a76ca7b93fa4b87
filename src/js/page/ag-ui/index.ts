export type { StreamMessage } from "./calls.js";
export { messageText } from "../../shared/notices.js";
export { agUiContext, type WidgetContext } from "./to-model.js";
export { type StreamWidgets, streamWidgets, type StreamWidgetsOptions } from "./widgets.js";

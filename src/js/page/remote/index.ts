export { type RemoteClient, remoteClient, type RemoteClientOptions } from "./client.js";
export { type ToolPart, toolOf, wholeResult, widgetKeyOf } from "./tool-part.js";
export { isWidgetCall, questionOf } from "../../shared/tool-part.js";
export type { Account } from "./account.js";
export { belongsTo } from "./owner.js";
export { widgetMessageOf } from "../../shared/widget-message.js";
export { launchAgain } from "./live.js";

// Widgets whose HTML or SVG a model writes while the user watches.
export { buildCsp, DEFAULT_CDN_ORIGINS, type CspOptions } from "./csp.js";
export { widgetPrompt, widgetTool, type PromptOptions, type WidgetTool } from "./prompt.js";
export type * from "./types.js";
export { createWidget } from "./widget.js";

"use client";

export { type Casement, CasementProvider, type CasementProviderProps, useCasement } from "./provider.js";
export { CasementWidget, type CasementWidgetHandle, type CasementWidgetProps } from "./widget.js";
export { CasementToolPart } from "./tool-part.js";
export type { CasementToolPartProps } from "./tool-part-props.js";
export type { ToolPartView } from "./tool-view.js";
export { useWiredChat } from "./use-wired-chat.js";

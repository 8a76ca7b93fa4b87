"use client";

export { type Casement, CasementProvider, type CasementProviderProps, useCasement } from "./provider.js";
export { CasementWidget, type CasementWidgetHandle, type CasementWidgetProps } from "./widget.js";
export { CasementToolPart, type CasementToolPartProps } from "./tool-part.js";
export type { ToolPartView } from "./tool-status.js";
export { useWiredChat } from "./use-wired-chat.js";

"use client";

export { type Casement, CasementProvider, type CasementProviderProps, useCasement } from "./provider.js";
export { CasementWidget, type CasementWidgetHandle, type CasementWidgetProps } from "./widget.js";
export { CasementToolPart, type CasementToolPartProps, type ToolPartView } from "./tool-part.js";

"use client";

export { type Casement, CasementProvider, type CasementProviderProps, useCasement } from "./provider.js";
export { CasementWidget, type CasementWidgetProps } from "./widget.js";

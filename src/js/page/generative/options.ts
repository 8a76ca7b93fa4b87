import { misuse } from "../embedder.js";
import type { WidgetOptions } from "./types.js";

/** `widgetPrompt` and `widgetTool` take the same object as `createWidget`. */
export const OPTIONS = [
  ...([
    "container",
    "code",
    "csp",
    "css",
    "theme",
    "title",
    "maxHeight",
    "minHeight",
    "widgetState",
  ] as const),
  ...(["sandboxUrl", "product", "id", "context", "limits", "wasm", "endMs"] as const),
  ...(["onPrompt", "onMessage", "onOpenLink", "onCallTool", "onUpdateModelContext"] as const),
  ...(["onRequestDisplayMode", "onWidgetState", "onDiagnostic", "onError"] as const),
];

export function checkOptions(options: WidgetOptions): void {
  if (!options?.container?.append) throw misuse("container", "an element or a shadow root");
  for (const name of ["endMs", "maxHeight", "minHeight"] as const) {
    const value = options[name] ?? 0;
    if (!(value >= 0 && value < 2 ** 31)) throw misuse(name, "from 0 to 2147483647");
  }
  for (const name of ["code", "css", "id"] as const) {
    if (typeof (options[name] ?? "") !== "string") throw misuse(name, "a string");
  }
}

export { dialog, type DialogOptions } from "./dialog.js";
export { localStore, type LocalStoreOptions } from "./store.js";
export type { DialogStrings } from "./strings.js";

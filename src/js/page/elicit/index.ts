export { elicitForm, type ElicitFormOptions } from "./ask.js";
export type { FormStrings } from "./strings.js";

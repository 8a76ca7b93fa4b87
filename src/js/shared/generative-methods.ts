// The notifications that pass between `createWidget` and its runtime, beside the protocol's own.

/** Host to frame: `{ text, isLast }`. */
export const CODE = "casement/code";
/** Host to frame: `{ css }`. */
export const THEME = "casement/theme";
/** Frame to host: `{ code, url? }`, for a fault that the core's guard cannot see. */
export const FAULT = "casement/fault";
/** Frame to host: the scripts have run. */
export const DONE = "casement/done";

/** The `name` of a text block that came from `sendPrompt`. The core passes on only the protocol's own members. */
export const PROMPT_MARK = "casement/prompt";

export { aiMessages, type AiMessagesOptions } from "./messages.js";
export { aiTools, type AiToolsOptions } from "./tools.js";
export { aiRoute, type AiRouteOptions, type AiTurn } from "./route.js";

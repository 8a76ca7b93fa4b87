export { aiMessages, type AiMessagesOptions } from "./messages.js";
export { aiTools, type AiToolsOptions } from "./tools.js";
export { aiRoute, type AiRouteOptions } from "./route.js";
export { aiTurn, type AiRequest, type AiTurn, type AiTurnOptions } from "./turn.js";

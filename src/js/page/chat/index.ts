export { PlainChat } from "./plain-chat.js";
export { wireChat, type WireOptions, type WiredChat } from "./wire.js";
export type { ListedServer, Route } from "./route.js";

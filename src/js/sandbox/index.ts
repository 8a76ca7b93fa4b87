export { sandboxHandler, type SandboxHandlerOptions } from "./handler.js";

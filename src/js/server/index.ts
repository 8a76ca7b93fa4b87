export { CasementError } from "../shared/error.js";
export { clientCapabilities } from "../shared/capabilities.js";
export { createServerHost } from "./host.js";
export { createHosts, type Hosts, type HostsOptions, type ServerOptions } from "./hosts.js";
export { type AnthropicRequest, fromAnthropic, toAnthropic } from "./loop/anthropic.js";
export {
  type LoopOptions,
  type LoopTurn,
  type OwnTool,
  type Said,
  startTurn,
  turnRoute,
} from "./loop/index.js";
export { fromOpenAi, type OpenAiRequest, toOpenAi } from "./loop/openai.js";
export type { Step, TurnRequest } from "./turn/turn.js";
export type { ChatMessage, ChatPart } from "./turn/types.js";
export { memoryStore, type MemoryStoreOptions } from "./store/memory.js";
export { type PostgresDriver, type SqliteDriver, sqlStore } from "./store/sql.js";
export type { Store } from "./store/types.js";
export { unauthorized } from "./responses.js";
export type { AuditRecord } from "../shared/types/consent.js";
export type * from "../shared/types/mcp.js";
export type { Connecting } from "../shared/capabilities.js";
export type { SealedAnswer, SealedQuestion } from "../shared/types/elicit.js";
export type * from "./types.js";

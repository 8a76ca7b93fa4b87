import type { UIMessage } from "ai";
import type { JsonObject, ModelContextUpdate } from "casement";

export interface ServerInfo {
  id: string;
  name: string;
  /** The user added it, so the product has no reason to trust it. */
  isAdded: boolean;
}

export interface Session {
  /** `null` for the scripted model. */
  modelName: string | null;
  canAddServers: boolean;
  servers: ServerInfo[];
}

export type Message = UIMessage<{ fromWidget?: string; error?: string }>;

/** What a widget left behind, under its key. */
export interface WidgetState {
  /** What it last told the model. */
  context?: ModelContextUpdate;
  view?: JsonObject | null;
}

export interface Conversation {
  messages: Message[];
  widgets: Record<string, WidgetState>;
  /** Of a turn that is under way. Its reply is not in `messages`. */
  turnId?: string;
}

export interface Listed {
  id: string;
  title: string;
}

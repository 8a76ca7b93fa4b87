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

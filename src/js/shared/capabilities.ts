/** Pass as the `capabilities` of an MCP client, so that servers offer their widgets. */
export const clientCapabilities = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

export const ELICITATION = { form: {}, url: {} };

/** What a host gives to `connect`. */
export interface Connecting {
  /** `clientCapabilities`, with `elicitation` if the host takes questions. */
  capabilities: typeof clientCapabilities & { elicitation?: typeof ELICITATION };
}

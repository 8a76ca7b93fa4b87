/** Pass as the `capabilities` of an MCP client, so that servers offer their widgets. */
export const clientCapabilities = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

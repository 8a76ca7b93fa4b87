import { makeError } from "../shared/error.js";

/** `@modelcontextprotocol/client`, which is an optional peer. */
export async function officialClient(): Promise<typeof import("@modelcontextprotocol/client")> {
  // Bundlers let an import be missing only inside `try`.
  try {
    return await import("@modelcontextprotocol/client");
  } catch (cause) {
    throw makeError(
      "invalid-option",
      "url needs the official MCP client.",
      "Run npm install @modelcontextprotocol/client.",
      cause,
    );
  }
}

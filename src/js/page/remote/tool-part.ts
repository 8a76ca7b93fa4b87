// Reads a tool part of the AI SDK's UI messages, in any framework.
import { makeError } from "../../shared/error.js";
import { type ToolOrigin, type ToolOutput, unseal } from "../../shared/tool-output.js";
import type { ToolResult } from "../../shared/types/mcp.js";

/** The members of the SDK's `ToolUIPart` and `DynamicToolUIPart` that Casement reads. */
export interface ToolPart {
  type: string;
  toolCallId: string;
  state: string;
  toolName?: string;
  title?: string;
  toolMetadata?: object;
  input?: unknown;
  output?: unknown;
  preliminary?: boolean;
  errorText?: string;
  approval?: { id: string; approved?: boolean };
}

export const originOf = (part: ToolPart): ToolOrigin | undefined =>
  (part.toolMetadata as { casement?: ToolOrigin } | undefined)?.casement;

/** The tool's name on its MCP server, and that server's key in `aiTools({ … })`. */
export function toolOf(part: ToolPart): { tool: string; server?: string } {
  const { tool = part.toolName ?? part.type.replace(/^tool-/, ""), server } = originOf(part) ?? {};
  return { tool, server };
}

/** A finished part's result as the MCP server gave it, `_meta` included. It is for the widget alone. */
export async function wholeResult(part: ToolPart): Promise<ToolResult | undefined> {
  const { output } = part;
  if (part.state !== "output-available" || part.preliminary) return undefined;
  if (typeof output !== "object" || !output || Array.isArray(output)) {
    return {
      content: [{ type: "text", text: typeof output === "string" ? output : JSON.stringify(output) }],
    };
  }
  try {
    return await unseal(output as ToolOutput, { metadata: originOf(part)?.key, approval: part.approval?.id });
  } catch (cause) {
    const hint = globalThis.crypto?.subtle
      ? "Use version 7 of ai, and store each tool part whole, with its toolMetadata and approval."
      : "Serve the page over HTTPS or from localhost, where browsers offer crypto.subtle.";
    throw makeError("result-sealed", "The widget's part of the result could not be opened.", hint, cause);
  }
}

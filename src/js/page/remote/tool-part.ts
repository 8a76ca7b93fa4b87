import { makeError } from "../../shared/error.js";
import { type ToolOutput, unseal } from "../../shared/tool-output.js";
import {
  isCleared,
  isFinished,
  originOf,
  type ToolPart,
  type ToolState,
  toolOf,
} from "../../shared/tool-part.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";
import { embedsWidget, type ShownCall } from "../element/presenter.js";
import type { Standing } from "./owner.js";

export { originOf, type ToolPart, toolOf, widgetKeyOf } from "../../shared/tool-part.js";

/** A finished part's result as the MCP server gave it, `_meta` included. It is for the widget alone. */
export async function wholeResult(part: ToolPart): Promise<ToolResult | undefined> {
  const { output } = part;
  if (!isFinished(part)) return undefined;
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

/** Whether the part may have a widget at all. */
export function mayShow(
  part: ToolPart,
  state: ToolState,
  standing: Standing | undefined,
  result?: ToolResult,
): boolean {
  if (state === "failed" || state === "denied" || originOf(part)?.isWidgetTool) return false;
  // Only a server's own result may bring a widget to its host.
  if (standing === "unlisted") return !!originOf(part) && embedsWidget(result);
  return standing === undefined || standing === "listed";
}

export function shownCall(part: ToolPart, state: ToolState, result?: ToolResult): ShownCall {
  const isObject = typeof part.input === "object" && part.input !== null && !Array.isArray(part.input);
  const input = isObject ? (part.input as JsonObject) : {};
  return {
    tool: toolOf(part).tool,
    ...(part.state === "input-streaming" ? { partialArguments: input } : { arguments: input }),
    result,
    held: !isCleared(part),
    cancelled: state === "stopped" ? "The user stopped the call." : undefined,
  };
}

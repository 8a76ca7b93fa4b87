import { makeError } from "../../shared/error.js";
import { type KnowsRoute, ROUTE_USER } from "../../shared/route.js";
import { SEALED, type ToolOutput, unseal } from "../../shared/tool-output.js";
import {
  isCleared,
  isFinished,
  originOf,
  type ToolPart,
  type ToolState,
  toolOf,
} from "../../shared/tool-part.js";
import type { Host } from "../../shared/types/host.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";
import { withLive } from "./live.js";
import { embedsWidget, type ShownCall } from "../element/presenter.js";
import type { RemoteClient } from "./client.js";
import type { Placement } from "./owner.js";

export { originOf, type ToolPart, toolOf, widgetKeyOf } from "../../shared/tool-part.js";

/** The page's host for a server, or that host's `remoteClient`. */
type Reaching = Host | RemoteClient;

async function keyOf(owner: string, host: Reaching | undefined): Promise<string | undefined> {
  const { keys = {} } = (await (host as KnowsRoute | undefined)?.[ROUTE_USER]?.()) ?? {};
  return Object.hasOwn(keys, owner) ? keys[owner] : undefined;
}

/** Whether the call was made for another user than the one whom this host's route serves. */
export async function isOthers(part: ToolPart, host: Reaching): Promise<boolean> {
  const owner = (part.output as ToolOutput | undefined)?.[SEALED]?.owner ?? originOf(part)?.owner;
  return owner !== undefined && (await keyOf(owner, host)) === undefined;
}

/**
 * A finished part's result as the MCP server gave it. It is for the widget alone. Where the server host
 * has a `secret`, it has its `_meta` only if `host` reaches that route as the user whose call it was.
 */
export async function wholeResult(part: ToolPart, host?: Reaching): Promise<ToolResult | undefined> {
  const { output } = part;
  if (!isFinished(part)) return undefined;
  if (typeof output !== "object" || !output || Array.isArray(output)) {
    return {
      content: [{ type: "text", text: typeof output === "string" ? output : JSON.stringify(output) }],
    };
  }
  const { owner, private: own, live } = (output as ToolOutput)[SEALED] ?? {};
  const userKey = owner && own ? await keyOf(owner, host) : undefined;
  let result: ToolResult;
  try {
    result = await unseal(
      output as ToolOutput,
      { metadata: originOf(part)?.key, approval: part.approval?.id },
      userKey,
    );
  } catch (cause) {
    const hint = globalThis.crypto?.subtle
      ? "Use version 7 of ai, and store each tool part whole, with its toolMetadata and approval."
      : "Serve the page over HTTPS or from localhost, where browsers offer crypto.subtle.";
    throw makeError("result-sealed", "The widget's part of the result could not be opened.", hint, cause);
  }
  return live && host && !(await isOthers(part, host)) ? withLive(result, live, host) : result;
}

/** Whether the part may have a widget at all. */
export function mayShow(
  part: ToolPart,
  state: ToolState,
  placement: Placement | undefined,
  result?: ToolResult,
): boolean {
  if (state === "failed" || state === "denied" || originOf(part)?.isWidgetTool) return false;
  // Only a server's own result may bring a widget to its host.
  if (placement === "unlisted") return !!originOf(part) && embedsWidget(result);
  if (placement === "shared-unlisted") return embedsWidget(result);
  return placement === undefined || placement === "listed" || placement === "shared";
}

export function shownCall(
  part: ToolPart,
  state: ToolState,
  placement: Placement | undefined,
  result?: ToolResult,
): ShownCall {
  const isObject = typeof part.input === "object" && part.input !== null && !Array.isArray(part.input);
  const input = isObject ? (part.input as JsonObject) : {};
  return {
    tool: toolOf(part).tool,
    ...(part.state === "input-streaming" ? { partialArguments: input } : { arguments: input }),
    result,
    held: !isCleared(part),
    readOnly: placement === "shared" || placement === "shared-unlisted",
    cancelled: state === "stopped" ? "The user stopped the call." : undefined,
  };
}

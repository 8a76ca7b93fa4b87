// What a turn offers of a server that wants a sign-in, and so lists no tools.
import { SIGN_IN_TOOL } from "../../shared/sign-in.js";
import { originOf, questionOf, type ToolPart } from "../../shared/tool-part.js";
import type { Tool } from "../../shared/types/mcp.js";

const MOST_STAND_INS = 32;
/** A part records only whether its tool has a widget. The page reads the true address from the list. */
const SOME_WIDGET = { ui: { resourceUri: "ui://unlisted" } };

/** Once the offer has been called it stays, so that its call can go on and later requests extend this one. */
export const wasOffered = (server: string | undefined, calls: ToolPart[]): boolean =>
  calls.map(originOf).some((origin) => origin?.server === server && origin?.tool === SIGN_IN_TOOL);

/** For the tools whose calls wait, as their parts name them. Running one offers the sign-in. */
export function standInsFor(server: string | undefined, calls: ToolPart[]): Tool[] {
  const waiting = calls
    .slice(-MOST_STAND_INS)
    .filter((part) => part.state === "approval-responded" || questionOf(part));
  return waiting.flatMap((part) => {
    const origin = originOf(part);
    if (!origin || origin.server !== server || origin.isWidgetTool) return [];
    const { tool: name, hasWidget } = origin;
    if (typeof name !== "string" || name === SIGN_IN_TOOL) return [];
    const _meta = hasWidget ? SOME_WIDGET : undefined;
    return [{ name, description: "It needs a sign-in.", inputSchema: { type: "object" }, _meta }];
  });
}

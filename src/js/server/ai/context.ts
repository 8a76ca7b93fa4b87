// What widgets have told the model, as pieces of the user's last message.
import { CONTEXT_NOTICE, quotedContext, wellFormed } from "../../shared/notices.js";
import type { ToolPart } from "../../shared/tool-part.js";
import type { RequestBudget } from "./budget.js";
import { isText, type Piece, toPieces } from "./output.js";

const ORDER_NOTICE =
  "Of one tool's reports, a later one is newer. " +
  "A report is how its widget stands now, whatever earlier messages say.";
const MOST_QUOTED_ARGUMENTS = 500;
/** For all reports together, with their images. The newest are kept. */
const MOST_CHARACTERS = 4 * 2 ** 20;

/** Not every provider shows its model a call's id, so short arguments are quoted too. */
function describe({ toolCallId, input }: ToolPart): object {
  const isShort = (JSON.stringify(input) ?? "").length <= MOST_QUOTED_ARGUMENTS;
  return { id: toolCallId, arguments: isShort ? input : undefined };
}

/** The notice covers the JSON and any files after it. `calls` is by each key that a report may have. */
export function contextPieces(given: unknown, calls: Map<unknown, ToolPart>, budget: RequestBudget): Piece[] {
  const kept: { report: object; files: Piece[] }[] = [];
  const described = new Set<ToolPart>();
  let [room, leftOut] = [MOST_CHARACTERS, 0];
  for (const entry of budget.itemsOf(given).toReversed()) {
    const { tool, key, content, structuredContent: data } = Object(entry);
    const pieces = toPieces(budget.itemsOf(content));
    if (pieces.length === 0 && data == null) continue;
    const call = calls.get(key);
    const report = {
      tool: typeof tool === "string" ? tool : undefined,
      // Many reports that name one call must not each repeat it.
      call: call && !described.has(call) ? describe(call) : undefined,
      text: pieces.map((piece) => (isText(piece) ? wellFormed(piece.text) : "(attached file)")),
      data,
    };
    if (call) described.add(call);
    const files = pieces.filter((piece) => !isText(piece));
    room -= JSON.stringify([report, files]).length;
    if (room >= 0) kept.push({ report, files });
    else leftOut++;
  }
  if (kept.length + leftOut === 0) return [];
  kept.reverse();
  const quotation = quotedContext(kept.map(({ report }) => report));
  const missing = leftOut > 0 ? `[${leftOut} older reports: not shown to the model]\n` : "";
  const text = `${CONTEXT_NOTICE} ${ORDER_NOTICE}\n${quotation}\n${missing}`;
  return [{ type: "text", text }, ...kept.flatMap(({ files }) => files)];
}

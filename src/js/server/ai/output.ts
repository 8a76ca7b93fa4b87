import type { ToolResultPart } from "ai";
import type { ContentBlock, ToolResult } from "../../shared/types/mcp.js";

type Output = ToolResultPart["output"];
export type Piece =
  { type: "text"; text: string } | { type: "file"; mediaType: string; data: { type: "data"; data: string } };

const isText = (piece: Piece): piece is Piece & { type: "text" } => piece.type === "text";

export function toPiece(block: ContentBlock): Piece {
  const { type, text, data, mimeType } = block ?? {};
  if (type === "text" && typeof text === "string") return { type, text };
  if ((type === "image" || type === "audio") && typeof data === "string" && typeof mimeType === "string") {
    return { type: "file", mediaType: mimeType, data: { type: "data", data } };
  }
  return { type: "text", text: JSON.stringify(block) };
}

/** Servers are told to repeat their structured content as text. Once is enough for the model. */
function repeats(piece: Piece, json: string): boolean {
  try {
    return isText(piece) && JSON.stringify(JSON.parse(piece.text)) === json;
  } catch {
    return false;
  }
}

/** A result that the model may see, in the SDK's terms. */
export function toModelOutput({ content, structuredContent, isError }: ToolResult): Output {
  const pieces = (Array.isArray(content) ? content : []).map(toPiece);
  if (structuredContent != null) {
    const json = JSON.stringify(structuredContent);
    if (!pieces.some((piece) => repeats(piece, json))) pieces.push({ type: "text", text: json });
  }
  if (!isError && !pieces.every(isText)) return { type: "content", value: pieces };
  const text = pieces.flatMap((piece) => (isText(piece) ? [piece.text] : [])).join("\n");
  // Some providers refuse an empty result.
  return isError
    ? { type: "error-text", value: text || "The tool failed." }
    : { type: "text", value: text || "The tool gave no text." };
}

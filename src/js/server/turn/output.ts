// One block that a provider refuses would fail every later turn, so only what they all take goes on.
import { imageDimensionsFromData } from "image-dimensions";
import { fromBase64 } from "../../shared/bytes.js";
import { shortened } from "../../shared/notices.js";
import type { ContentBlock, ToolResult } from "../../shared/types/mcp.js";
import { sortedJson } from "../../shared/sorted-json.js";
import type { Image, Output, Piece, Text } from "./types.js";

/** Google takes no GIF. */
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/webp"];
/** How the base64 of SVG or other markup, BMP, PDF, TIFF and ICO starts. The library does not know these. */
const OTHER_FORMATS = /^(P[A-P]|Qk|JVBER|SUkq|TU0A|AAABAA)/;
/** Anthropic's limits, which are the lowest. */
const MOST_IMAGE_CHARACTERS = 5 * 2 ** 20;
const MOST_IMAGE_PIXELS = 8000;
const MOST_IMAGES = 10;
export const RESULT_CHARACTERS = 400_000;

export const isText = (piece: Piece): piece is Text => piece.type === "text";

const leftOut = (kind: string, mimeType: unknown, uri?: unknown): Text => {
  const details = [mimeType, uri]
    .filter((detail) => typeof detail === "string")
    .map((detail) => detail.slice(0, 200));
  return { type: "text", text: `[${[kind, ...details].join(", ")}: not shown to the model]` };
};

function toImage(given: unknown, declared: unknown): Image | undefined {
  const data = typeof given === "string" ? given.replace(/^data:[^,]*,|\s/g, "") : "";
  if (!data || data.length > MOST_IMAGE_CHARACTERS || OTHER_FORMATS.test(data)) return undefined;
  try {
    // A provider holds the declared type against the bytes.
    const { type, width = 1, height = 1 } = imageDimensionsFromData(fromBase64(data)) ?? {};
    const mediaType = type ? `image/${type}` : String(declared);
    const isTaken = IMAGE_TYPES.includes(mediaType) && Math.max(width, height) <= MOST_IMAGE_PIXELS;
    return isTaken ? { type: "file", mediaType, data: { type: "data", data } } : undefined;
  } catch {
    // It is not base64.
    return undefined;
  }
}

function toPiece(block: ContentBlock): Piece {
  const { type, text, data, mimeType, resource } = block ?? {};
  if (type === "text" && typeof text === "string") return { type, text };
  if (type === "image") return toImage(data, mimeType) ?? leftOut("Image", mimeType);
  if (type === "audio") return leftOut("Audio", mimeType);
  const { blob, uri, mimeType: fileType } = Object(resource);
  if (blob === undefined) return { type: "text", text: sortedJson(block) ?? "" };
  return (String(fileType).startsWith("image/") && toImage(blob, fileType)) || leftOut("File", fileType, uri);
}

export function toPieces(content: unknown): Piece[] {
  let images = 0;
  return (Array.isArray(content) ? content : [])
    .map(toPiece)
    .map((piece) => (isText(piece) || ++images <= MOST_IMAGES ? piece : leftOut("Image", piece.mediaType)))
    .filter((piece) => !isText(piece) || piece.text.trim());
}

/** Servers are told to repeat their structured content as text. Once is enough for the model. */
function repeats(piece: Piece, json: string): boolean {
  try {
    return isText(piece) && sortedJson(JSON.parse(piece.text)) === json;
  } catch {
    return false;
  }
}

export const asText = (pieces: Piece[]): string =>
  pieces.map((piece) => (isText(piece) ? piece : leftOut("Image", piece.mediaType)).text).join("\n");

/**
 * A provider with no images in tool results writes the list itself as JSON text, base64 and all. This
 * list gives it words. As a member of something else, as in a stored or forwarded prompt, it stays whole.
 */
class Pieces extends Array<Piece> {
  toJSON(key: string): unknown {
    return key === "" ? asText([...this]) : [...this];
  }
}

/** A result that the model may see, in the SDK's terms. */
export function toModelOutput(
  { content, structuredContent, isError }: ToolResult,
  most = RESULT_CHARACTERS,
): Output {
  const pieces = toPieces(content);
  if (structuredContent != null) {
    // A database may give the members back in another order, and the text must stay the same.
    const json = sortedJson(structuredContent);
    if (!pieces.some((piece) => repeats(piece, json))) pieces.push({ type: "text", text: json });
  }
  const whole = asText(isError ? pieces : pieces.filter(isText));
  const text = shortened(whole, most);
  // Some providers refuse an empty result.
  if (isError) return { type: "error-text", value: text || "The tool failed." };
  return outputOfPieces(
    text || "The tool gave no text.",
    pieces.filter((piece) => !isText(piece)),
  );
}

/** Gemini takes each text for an answer of its own, and needs exactly one. */
export function outputOfPieces(text: string, images: Piece[]): Output {
  if (images.length === 0) return { type: "text", value: text };
  return { type: "content", value: Pieces.of<Piece>({ type: "text", text }, ...images) };
}

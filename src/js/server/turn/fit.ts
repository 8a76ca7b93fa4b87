// Keeps a whole conversation within what providers take. It depends on nothing but the messages, and cuts
// half of the budget at once. So most requests extend the one before them, and each cuts the same.
import { shortened } from "../../shared/notices.js";
import { isText, outputOfPieces, RESULT_CHARACTERS } from "./output.js";
import type { Output, Piece, PromptMessage, PromptPart, Text } from "./types.js";

/** Past 20 images Anthropic takes only small ones, and a request may have 32 MB. */
const MOST_IMAGES = 20;
const MOST_IMAGE_CHARACTERS = 20e6;
const MOST_RESULT_CHARACTERS = 500_000;
/** What stays of a result that is cut. One of up to twice this is never cut. */
const KEPT_CHARACTERS = 1000;
const IMAGE_GONE: Text = { type: "text", text: "[An older image: no longer shown to the model]" };

/** When it overflows, it lets go of its oldest items until it is half full. The newest always stays. */
class Allowance {
  readonly dropped = new Set<object>();
  #most: number;
  #held: [item: object, size: number][] = [];
  #used = 0;

  constructor(most: number) {
    this.#most = most;
  }

  add(item: object, size: number): void {
    this.#held.push([item, size]);
    if ((this.#used += size) <= this.#most) return;
    let count = 0;
    for (const [oldest, oldSize] of this.#held.slice(0, -1)) {
      if (this.#used <= this.#most / 2) break;
      this.dropped.add(oldest);
      this.#used -= oldSize;
      count++;
    }
    this.#held.splice(0, count);
  }
}

/** The product's own tools can give other kinds of output. */
function piecesOf({ type, value }: Output): Piece[] {
  if (type === "content") return value;
  return [{ type: "text", text: typeof value === "string" ? value : (JSON.stringify(value) ?? "") }];
}

const textOf = (output: Output): string =>
  piecesOf(output)
    .flatMap((piece) => (isText(piece) ? piece.text : []))
    .join("\n");

function imagesIn(part: PromptPart): (PromptPart & { type: "file" })[] {
  const inner = part.type === "tool-result" && part.output.type === "content" ? part.output.value : [part];
  return inner.flatMap((piece) =>
    piece.type === "file" && piece.mediaType.startsWith("image") ? [piece] : [],
  );
}

export function withinBudget(
  messages: PromptMessage[],
  resultCharacters = RESULT_CHARACTERS,
): PromptMessage[] {
  const results = new Allowance(Math.max(MOST_RESULT_CHARACTERS, resultCharacters));
  // An image counts as its share of the number or of the bytes, whichever is greater.
  const images = new Allowance(MOST_IMAGE_CHARACTERS);
  for (const part of messages.flatMap(({ content }) => content)) {
    for (const image of imagesIn(part)) {
      const { length } = String(image.data.type === "url" ? image.data.url : image.data.data);
      images.add(image, Math.max(length, MOST_IMAGE_CHARACTERS / MOST_IMAGES));
    }
    const size = part.type === "tool-result" ? textOf(part.output).length : 0;
    if (size > 2 * KEPT_CHARACTERS) results.add(part, size);
  }

  function cut(part: PromptPart): PromptPart {
    if (images.dropped.has(part)) return IMAGE_GONE;
    if (part.type !== "tool-result") return part;
    const gone = imagesIn(part).filter((image) => images.dropped.has(image));
    if (gone.length === 0 && !results.dropped.has(part)) return part;
    const text = results.dropped.has(part)
      ? shortened(textOf(part.output), KEPT_CHARACTERS)
      : textOf(part.output);
    if (part.output.type.startsWith("error")) return { ...part, output: { type: "error-text", value: text } };
    const files = piecesOf(part.output).filter((piece) => !isText(piece) && !images.dropped.has(piece));
    return { ...part, output: outputOfPieces([text, ...gone.map(() => IMAGE_GONE.text)].join("\n"), files) };
  }
  return messages.map((message) => ({ ...message, content: message.content.map(cut) }));
}

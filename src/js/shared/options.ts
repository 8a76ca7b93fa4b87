import type { Diagnostic } from "./types/widget.js";

/** Where a diagnostic goes when the embedder takes none. */
export const warn = (diagnostic: Diagnostic): void => console.warn("Casement:", diagnostic);

/** A diagnostic for each key of `given` that `taker` would ignore. */
export function unknownOptions<Options extends object>(
  taker: string,
  given: Options,
  known: readonly (keyof Options & string)[],
): Diagnostic[] {
  return Object.entries(given)
    .filter(([key, value]) => value !== undefined && !known.some((name) => name === key))
    .map(([key]) => ({
      code: "option-unknown",
      message: `${taker} has no option ${JSON.stringify(key.slice(0, 80))}, so it is ignored.`,
      hint: known.length > 0 ? `Check its spelling. The options are ${known.join(", ")}.` : "It has none.",
    }));
}

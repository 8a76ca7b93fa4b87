/**
 * Characters that draw nothing, or that move their neighbours. Emoji and some scripts need a joiner or a
 * selector after a character of theirs, so one in that place is left. A run of them could carry a message.
 */
const UNSEEN =
  /(?![\n\t]|(?<=[^\p{ASCII}\p{DI}])[\ufe0f\p{Join_Control}]|(?<=\ufe0f)\u200d|\ufe0f\u20e3)[\p{Cc}\p{Cf}\p{DI}\u2028\u2029]/gu;

/** Spells out what a reader could not see. */
export const visible = (text: string): string =>
  text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

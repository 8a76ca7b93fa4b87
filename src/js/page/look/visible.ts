/** Spells out characters that draw nothing or reorder their neighbours, but for those that scripts need to join. */
export const visible = (text: string): string =>
  text.replace(
    /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

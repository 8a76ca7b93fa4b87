const LINE_FEED = 10;
/** How much is kept of each end of a line that is too long. */
const END_BYTES = 200;

/**
 * Cuts a stream into lines, in time that grows in step with their length. The SDK's reader copies
 * all that it has at every chunk.
 */
export function splitLines(
  mostBytes: number,
  onLine: (line: string) => void,
  onTooLong: (start: string, end: string) => void,
): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;
  let start: string | undefined;

  function add(part: Buffer): void {
    parts.push(part);
    size += part.length;
    if (size <= mostBytes) return;
    const kept = Buffer.concat(parts);
    start ??= kept.subarray(0, END_BYTES).toString();
    parts = [kept.subarray(-END_BYTES)];
  }

  return (chunk) => {
    let from = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, from)) >= 0; from = end + 1) {
      add(chunk.subarray(from, end));
      const text = Buffer.concat(parts).toString();
      if (start === undefined) onLine(text);
      else onTooLong(start, text);
      [parts, size, start] = [[], 0, undefined];
    }
    add(chunk.subarray(from));
  };
}

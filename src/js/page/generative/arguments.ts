const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/**
 * Picks one top-level string out of JSON that is still arriving. Each character is read once,
 * where a parser of partial JSON would start over at every delta.
 */
export class StringMemberReader {
  readonly #name: string;
  #depth = 0;
  #key = "";
  #expectsKey = false;
  #string: "key" | "wanted" | "other" | undefined;
  /** What has come of an escape, from its backslash. */
  #escape = "";

  constructor(name: string) {
    this.#name = name;
  }

  /** Gives what `delta` adds to the string. */
  push(delta: string): string {
    let added = "";
    for (const character of delta) {
      if (!this.#string) {
        this.#readStructure(character);
      } else if (character === '"' && !this.#escape) {
        this.#string = undefined;
      } else {
        const text = this.#decode(character);
        if (this.#string === "wanted") added += text;
        else if (this.#string === "key") this.#key += text;
      }
    }
    return added;
  }

  #readStructure(character: string): void {
    if (character === "{" || character === "[") this.#depth++;
    else if (character === "}" || character === "]") this.#depth--;
    if (character === "{" || character === ",") this.#expectsKey = true;
    else if (character === ":") this.#expectsKey = false;
    if (character !== '"') return;
    if (this.#depth !== 1) this.#string = "other";
    else if (this.#expectsKey) [this.#string, this.#key] = ["key", ""];
    else this.#string = this.#key === this.#name ? "wanted" : "other";
  }

  #decode(character: string): string {
    if (!this.#escape && character !== "\\") return character;
    const escape = this.#escape + character;
    const isUnicode = escape[1] === "u";
    this.#escape = escape.length < (isUnicode ? 6 : 2) ? escape : "";
    if (this.#escape) return "";
    return isUnicode ? String.fromCharCode(parseInt(escape.slice(2), 16)) : (ESCAPES[character] ?? character);
  }
}

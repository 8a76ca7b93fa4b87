// Matches a model's regular expression in bounded work. The browser's own engine backtracks, and
// cannot be stopped. This one carries every position that a match could have reached at once.

type Positions = Set<number>;
/** From the positions at which a part may start, those at which it can end. */
type Part = (starts: Positions) => Positions;

/** Counts work, and throws when there has been too much. */
export type Spend = (steps: number) => void;

const TOKEN = new RegExp(
  [
    /\(\?(?:[:=!]|<[=!]|<[\w$]+>)/,
    /\[(?:\\[^]|[^\]\\])*\]/,
    /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|0[0-7]{0,2}|[^])/,
    /(?:[*+?]|\{\d+(?:,\d*)?\})\??/,
    /[^]/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,(\d*))?\})\??$/;
const BACKREFERENCE = /^\\[1-9k]/;
/** What compiling a token costs, in steps of a match. */
const TOKEN_STEPS = 20;

function boundsOf(token = ""): [least: number, most: number] | undefined {
  const [isQuantifier, sign, least, range, most] = QUANTIFIER.exec(token) ?? [];
  if (!isQuantifier) return undefined;
  if (sign) return [sign === "+" ? 1 : 0, sign === "?" ? 1 : Infinity];
  return [Number(least), range ? Number(most || Infinity) : Number(least)];
}

class Matcher {
  readonly #tokens: string[];
  readonly #text: string;
  readonly #spend: Spend;
  #next = 0;

  constructor(pattern: string, text: string, spend: Spend) {
    this.#tokens = pattern.match(TOKEN) ?? [];
    this.#text = text;
    this.#spend = spend;
    spend(this.#tokens.length * TOKEN_STEPS);
  }

  matches(): boolean {
    return this.#choice()(this.#everywhere()).size > 0;
  }

  #everywhere(): Positions {
    this.#spend(this.#text.length);
    return new Set(Array(this.#text.length + 1).keys());
  }

  /** Reads up to the end of a group, or of the pattern. */
  #choice(): Part {
    const options = [this.#sequence()];
    while (this.#tokens[this.#next++] === "|") options.push(this.#sequence());
    return (starts) => {
      this.#spend((starts.size + 1) * options.length);
      return new Set(options.flatMap((option) => [...option(starts)]));
    };
  }

  #sequence(): Part {
    const parts: Part[] = [];
    for (let token; (token = this.#tokens[this.#next]) && token !== "|" && token !== ")";) {
      this.#next++;
      const part = token.startsWith("(") ? this.#group(token) : this.#single(token);
      const bounds = boundsOf(this.#tokens[this.#next]);
      if (bounds) this.#next++;
      parts.push(bounds ? this.#repeated(part, ...bounds) : part);
    }
    return (starts) => parts.reduce((reached, part) => part(reached), starts);
  }

  /** One character or one assertion, which the browser's engine decides at once. */
  #single(token: string): Part {
    if (BACKREFERENCE.test(token))
      throw new SyntaxError("A backreference cannot be matched in bounded work.");
    const expression = new RegExp(token, "y");
    return (starts) => {
      this.#spend(starts.size + 1);
      const ends: Positions = new Set();
      for (const start of starts) {
        expression.lastIndex = start;
        if (expression.test(this.#text)) ends.add(expression.lastIndex);
      }
      return ends;
    };
  }

  #group(opening: string): Part {
    const inner = this.#choice();
    if (!/[=!]$/.test(opening)) return inner;
    let behind: Positions | undefined;
    const holdsAt = (position: number): boolean =>
      opening.includes("<")
        ? (behind ??= inner(this.#everywhere())).has(position)
        : inner(new Set([position])).size > 0;
    return (starts) => {
      this.#spend(starts.size + 1);
      return new Set([...starts].filter((start) => holdsAt(start) === opening.endsWith("=")));
    };
  }

  #repeated(part: Part, least: number, most: number): Part {
    return (starts) => {
      let latest = starts;
      for (let count = 0; count < least && latest.size > 0; count++) latest = part(latest);
      this.#spend(latest.size + 1);
      const ends = new Set(latest);
      // Going on from a position that was reached in fewer rounds finds nothing new.
      for (let count = least; count < most && latest.size > 0; count++) {
        latest = new Set([...part(latest)].filter((end) => !ends.has(end)));
        for (const end of latest) ends.add(end);
      }
      return ends;
    };
  }
}

/** What `new RegExp(pattern).test(text)` gives. It throws for a malformed pattern and for a backreference. */
export function matchesPattern(pattern: string, text: string, spend: Spend): boolean {
  // The browser checks the syntax, so the matcher can rely on it.
  return new Matcher(new RegExp(pattern).source, text, spend).matches();
}

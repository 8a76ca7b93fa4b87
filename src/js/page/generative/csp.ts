// Writes options as a policy, and reads one to describe it to the model. The core enforces it.
import { isWebSource } from "../../shared/origin.js";
import { misuse } from "../embedder.js";

/** To opt in with, as `cdnOrigins`. Anyone can publish to these, and an address can carry data to them. */
export const DEFAULT_CDN_ORIGINS: readonly string[] = Object.freeze([
  "https://cdnjs.cloudflare.com",
  "https://cdn.jsdelivr.net",
  "https://unpkg.com",
  "https://esm.sh",
]);

export interface CspOptions {
  /** May serve scripts, styles, fonts and images. Default: none. */
  cdnOrigins?: readonly string[];
  connectOrigins?: readonly string[];
  imageOrigins?: readonly string[];
  /** A widget can also navigate itself to these origins. */
  frameOrigins?: readonly string[];
  allowEval?: boolean;
}

/** A policy as each directive's sources. */
export type Directives = Map<string, string[]>;

const LISTS = ["cdnOrigins", "connectOrigins", "imageOrigins", "frameOrigins"] as const;
const KEYWORDS = ["'self'", "'none'", "data:", "blob:", "https:"];

const tidy = (source: unknown): string => String(source).trim().toLowerCase().replace(/\/$/, "");
const isSource = (source: string): boolean => isWebSource(source) || KEYWORDS.includes(source);

function check(options: CspOptions): void {
  if (typeof options !== "object" || !options) throw misuse("csp", "an object or a policy string");
  for (const [name, value] of Object.entries(options)) {
    const fits = name === "allowEval" ? typeof value === "boolean" : Array.isArray(value);
    if (name !== "allowEval" && !LISTS.some((list) => list === name)) {
      throw misuse(`csp.${name}`, `one of ${LISTS.join(", ")} and allowEval`);
    }
    if (value !== undefined && !fits)
      throw misuse(`csp.${name}`, name === "allowEval" ? "a boolean" : "a list");
  }
}

/** The policy for these options. A source that is not a plain origin or a harmless keyword is dropped. */
export function buildCsp(options: CspOptions | string = {}): string {
  if (typeof options === "string") return options;
  check(options);
  const keep = (sources: readonly string[] = []): string[] => sources.map(tidy).filter(isSource);
  const cdns = keep(options.cdnOrigins);
  const directives = Object.entries({
    "default-src": [],
    "script-src": ["'unsafe-inline'", ...(options.allowEval ? ["'unsafe-eval'"] : []), ...cdns],
    "style-src": ["'unsafe-inline'", ...cdns],
    "img-src": ["data:", "blob:", ...cdns, ...keep(options.imageOrigins)],
    "font-src": ["data:", ...cdns],
    "media-src": ["data:", "blob:"],
    "connect-src": keep(options.connectOrigins),
    "frame-src": keep(options.frameOrigins),
    "form-action": [],
    "object-src": [],
    "base-uri": [],
  });
  return writeCsp(new Map(directives));
}

export function writeCsp(directives: Directives): string {
  const list = (sources: string[]): string =>
    [...new Set(sources)].filter((each) => each !== "'none'").join(" ");
  return [...directives].map(([name, sources]) => `${name} ${list(sources) || "'none'"}`).join("; ");
}

/** As in a browser, the first of two directives with one name counts. */
export function readCsp(policy: string): Directives {
  const directives: Directives = new Map();
  for (const [name = "", ...sources] of policy.split(";").map((directive) => directive.trim().split(/\s+/))) {
    if (name && !directives.has(name.toLowerCase())) directives.set(name.toLowerCase(), sources);
  }
  return directives;
}

/** The sources of the first of `names` that the policy has. A policy with none of them allows anything. */
export function sourcesFor(directives: Directives, ...names: string[]): string[] {
  const found = [...names, "default-src"].map((name) => directives.get(name)).find(Boolean);
  return (
    found?.filter((source) => source !== "'none'") ?? [
      "*",
      "data:",
      "blob:",
      "'unsafe-inline'",
      "'unsafe-eval'",
    ]
  );
}

/** Sources that `buildCsp` cannot write, and `'self'`, which names nothing that a widget has. */
export const uselessSources = (csp: CspOptions | string = {}): string[] =>
  typeof csp === "string"
    ? []
    : [...new Set(LISTS.flatMap((list) => csp[list] ?? []).map(tidy))].filter(
        (source) => !isSource(source) || source === "'self'",
      );

/** What a `csp` option asks for. It throws if no widget could run under that. */
export function askedFor(csp: CspOptions | string = {}): Directives {
  const directives = readCsp(buildCsp(csp));
  // The core never lets frame-src fall back to default-src.
  directives.set("frame-src", directives.get("frame-src") ?? []);
  const scripts = sourcesFor(directives, "script-src-elem", "script-src").map(tidy);
  // A browser ignores 'unsafe-inline' beside any of these.
  if (
    !scripts.includes("'unsafe-inline'") ||
    scripts.some((source) => /^'(nonce-|sha|strict-dynamic)/.test(source))
  ) {
    throw misuse(
      "csp",
      "a policy whose script-src has 'unsafe-inline' and no nonce or hash, or nothing can run",
    );
  }
  return directives;
}

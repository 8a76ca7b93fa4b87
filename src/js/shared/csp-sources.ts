const LOADS = /-src(-elem)?$|^base-uri$|^form-action$/i;
const LOCAL = /^('|(data|blob|about):)/i;
/** Every host, a bare scheme, or a way to load a script from anywhere. */
const UNBOUNDED = /^([a-z][\w+.-]*:$|([a-z][\w+.-]*:\/\/)?\*([:/]|$)|'(strict-dynamic'|nonce-|sha\d))/i;

/** The hosts that a CSP lets a document reach, as the policy spells them. */
export function sourcesOf(csp: string): string[] | "any" {
  const directives = csp.split(";").map((directive) => directive.trim().split(/\s+/));
  const sources = directives.filter(([name]) => LOADS.test(name ?? "")).flatMap(([, ...listed]) => listed);
  const hasDefault = directives.some(([name]) => name?.toLowerCase() === "default-src");
  const isUnbounded = (source: string): boolean =>
    UNBOUNDED.test(source) && !/^(data|blob|about):/i.test(source);
  return !hasDefault || sources.some(isUnbounded) ? "any" : sources.filter((source) => !LOCAL.test(source));
}

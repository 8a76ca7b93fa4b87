// Tells the host what went wrong in the frame. The host chooses the words.
import { tell } from "./channel.js";
import { findAll, on, onAnyTree } from "./hooks.js";
import { onlyImportOf, placeOfError, placeOfRejection } from "./places.js";

/** A violation comes at about the same time as the failed load that it explains. */
const VIOLATION_LAG_MS = 100;

/** What has been reported already: lacks, blocked origins, and errors whose cause is known. @type {Set<unknown>} */
const reported = new Set();

/** The widget used something that its frame does not have. @type {(what: string, error?: unknown) => void} */
export function reportLack(what, error) {
  if (!reported.has(what)) tell("casement/lack", { what });
  reported.add(what).add(error);
}

/** @type {(url: string) => string | undefined} */
const originOf = (url) =>
  URL.canParse(url) ? /^\w+:(\/\/[^/?#]*)?/.exec(new URL(url).href)?.[0] : undefined;

/** Without a base of its own, such an address leads nowhere, or to the proxy. @type {(url: string) => boolean} */
export const isRelative = (url) =>
  !findAll("base[href*='//']").length && (!originOf(url) || originOf(url) === originOf(document.baseURI));

/** @type {(kind: string, url: string | undefined) => void} */
export function reportLoad(kind, url) {
  const relative = url !== undefined && isRelative(url);
  const address = url && URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI).href : url;
  setTimeout(() => {
    const isBlocked = reported.has(address === undefined ? "script-src" : originOf(address));
    if (!relative && isBlocked) return;
    // A map fails by the dozen, for one reason.
    const source = !relative && address && /^(img|request)$/.test(kind) && `${kind} ${originOf(address)}`;
    if (source && reported.has(source)) return;
    reported.add(source);
    tell("casement/load", { kind, url: address?.slice(0, 400), relative });
  }, VIOLATION_LAG_MS);
}

/** @type {(directive: string, blocked: string, inherited?: boolean) => void} */
function reportViolation(directive, blocked, inherited = false) {
  reported.add(originOf(blocked) ?? `${blocked}:`).add(directive.slice(0, 10));
  tell("casement/violation", { directive, blocked: blocked.slice(0, 400), inherited });
}

/** @type {(error: any, place: import("./places.js").Place) => void} */
function reportThrown(error, place) {
  const message = String(error?.message ?? error).slice(0, 1000);
  if (error instanceof Object && reported.has(error)) return;
  // Each engine has its own words for an import() that failed.
  if (/dynamically imported module|Importing a module script/.test(message))
    return reportLoad("script", /\w+:\/\/\S+/.exec(message)?.[0]);
  tell("casement/error", { name: error?.name, message, ...place });
}

export function watchFaults() {
  on("error", (event) => {
    if (event instanceof ErrorEvent && !event.message.startsWith("ResizeObserver"))
      reportThrown(event.error ?? event.message, placeOfError(event));
  });
  on("unhandledrejection", (event) => reportThrown(event.reason, placeOfRejection(event.reason)));
  onAnyTree("error", ({ target }) => {
    if (!target?.matches?.("script, link[rel~=stylesheet], img, audio, video, source")) return;
    const url = target.getAttribute("src") ?? target.getAttribute("href") ?? onlyImportOf(target.textContent);
    if (url || target.localName === "script") reportLoad(target.localName, url);
  });
  on("securitypolicyviolation", ({ disposition, blockedURI, sample, effectiveDirective, originalPolicy }) => {
    // zod, in every SDK widget, tries an empty function. That is no reason to grant eval.
    const isProbe = blockedURI === "eval" && /^\(?(function anonymous)?\(\s*\)\s*{\s*}\)?$/.test(sample);
    // Chromium and WebKit report the removal of the neutral base.
    if (disposition === "report" || isProbe || (effectiveDirective === "base-uri" && !blockedURI)) return;
    if (blockedURI.startsWith("http") && isRelative(blockedURI))
      return /^(script|style|img|media)/.test(effectiveDirective) || reportLoad("other", blockedURI);
    reportViolation(
      effectiveDirective,
      blockedURI,
      !originalPolicy.includes("form-action 'none'; object-src 'none'"),
    );
  });
}

/** WebKit fires no violation for code that the CSP blocks, and a widget may catch the error. */
export function watchBlockedCode() {
  /** @type {(owner: any, name: string, blocked: string) => void} */
  const watch = (owner, name, blocked) => {
    /** @type {(error: Error, input: unknown[]) => never} */
    const rethrow = (error, input) => {
      if (input.some(Boolean) && /'unsafe-eval'/.test(error?.message)) reportViolation("script-src", blocked);
      throw error;
    };
    /** @type {(run: () => any, input: unknown[]) => any} */
    const attempt = (run, input) => {
      try {
        const made = run();
        return made instanceof Promise ? made.catch((error) => rethrow(error, input)) : made;
      } catch (error) {
        return rethrow(/** @type {Error} */ (error), input);
      }
    };
    owner[name] &&= new Proxy(owner[name], {
      apply: (target, self, input) => attempt(() => Reflect.apply(target, self, input), input),
      construct: (target, input, kind) => attempt(() => Reflect.construct(target, input, kind), input),
    });
  };
  try {
    Function("");
  } catch {
    for (const name of ["eval", "Function"]) watch(window, name, "eval");
    Function.prototype.constructor = Function;
    for (const name of ["Instance", "instantiate", "instantiateStreaming"])
      watch(window.WebAssembly ?? {}, name, "wasm-eval");
  }
}

import type { JsonObject } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";

const quote = (text: string): string => JSON.stringify(text.replace(/\p{C}/gu, " ").slice(0, 200));

/** A query or a user name may be secret. The path stays, since a wrong version is the usual cause. */
const withoutSecrets = (url: unknown): string =>
  String(url)
    .replace(/[?#].*/s, "")
    .replace(/\/\/[^/]*@/, "//");

export const droppedSource = (source: string): Diagnostic => ({
  code: "csp-source-dropped",
  message: `${quote(withoutSecrets(source))} is left out of the policy.`,
  hint: "List plain http(s) origins in csp, other than the host page's own. Frames need https, or loopback.",
});

/** The core has refused a source in `csp`. That is for the embedder to mend, and not the model. */
export const isAboutSource = ({ code }: Diagnostic): boolean =>
  ["csp-source-dropped", "origin-refused", "origin-malformed"].includes(code);

export const refusedSource = ({ message }: Diagnostic): Diagnostic => ({ ...droppedSource(""), message });

/** The frame's runtime names a failed load with its path, and a bad frame origin is also refused. */
export const isToldOtherwise = ({ code }: Diagnostic): boolean =>
  ["load-failed", "policy-entry-ignored"].includes(code);

export const droppedVariable = (name: string): Diagnostic => ({
  code: "theme-variable-dropped",
  message: `The theme variable ${quote(name)} is left out.`,
  hint: "Use a name like --accent, and a string without ; { } < or >.",
});

export const unfinished = (when: string): Diagnostic => ({
  code: "widget-unfinished",
  message: `The widget's scripts had not finished ${when}.`,
  hint: "A script may loop or wait for a slow server. endMs sets how long end() waits.",
});

export function faultDiagnostic({ code, url }: JsonObject): Diagnostic {
  if (code === "code-truncated") {
    const message = "The code ends inside a script, which was not run.";
    return { code, message, hint: "The model's output was probably cut off. Raise its token limit." };
  }
  const what = typeof url === "string" && url ? quote(withoutSecrets(url)) : "An import of an inline module";
  const hint = "Check the address, and that its origin is in csp.cdnOrigins.";
  return { code: "load-failed", message: `${what} could not be loaded.`, hint };
}

/** The core's hint names `policy`, which `createWidget` does not take. */
export function rehint(diagnostic: Diagnostic): Diagnostic {
  const { code, message, hint } = diagnostic;
  if (code !== "csp-violation") return { code, message, hint };
  return {
    code,
    message,
    hint: "If the widget should do this, allow it in csp: cdnOrigins, connectOrigins, imageOrigins, frameOrigins or allowEval.",
  };
}

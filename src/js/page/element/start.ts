// What to tell the user about a widget that has not finished its handshake.
import { CasementError } from "../../shared/error.js";
import type { Diagnostic, Widget } from "../../shared/types/widget.js";

/** The script that failed may be one that the widget does not need. */
const GRACE_MS = 1000;

type Progress = { state: "shown" } | { state: "stalled"; error: CasementError };

const endsTheWait = ({ code }: Diagnostic): boolean => ["handshake-stalled", "sandbox-silent"].includes(code);

export function watchStart(widget: Widget, until: AbortSignal, report: (progress: Progress) => void): void {
  const started = new AbortController();
  const signal = AbortSignal.any([until, started.signal]);
  let state: Progress["state"] | undefined;
  let cause: Diagnostic | undefined;

  function stall({ code, message, hint }: Diagnostic): void {
    if (signal.aborted || state === "stalled") return;
    report({ state: (state = "stalled"), error: new CasementError(code, message, hint) });
  }

  function hear(diagnostic: Diagnostic): void {
    if (!cause && diagnostic.stopsScript) {
      cause = diagnostic;
      setTimeout(stall, GRACE_MS, cause);
    }
    // A plain page needs no handshake.
    if (endsTheWait(diagnostic) && state !== "shown") stall(cause ?? diagnostic);
  }

  widget.diagnostics.forEach(hear);
  widget.addEventListener("diagnostic", ({ detail }) => hear(detail), { signal });
  widget.addEventListener(
    "resize",
    ({ detail }) => detail.height > 0 && !state && report({ state: (state = "shown") }),
    { signal },
  );
  for (const type of ["ready", "close"]) widget.addEventListener(type, () => started.abort(), { signal });
}

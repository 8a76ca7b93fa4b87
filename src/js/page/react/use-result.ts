import { useEffect, useState } from "react";
import { isFinished, originOf, type ToolPart, widgetKeyOf } from "../../shared/tool-part.js";
import type { Host } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { accountOf } from "../remote/account.js";
import { launchAgain } from "../remote/live.js";
import type { Placement } from "../remote/owner.js";
import { wholeResult } from "../remote/tool-part.js";
import { useLatest } from "./latest.js";
import type { ToolPartView } from "./tool-view.js";

type Opened = Pick<ToolPartView, "result" | "error" | "retry">;

/**
 * The part's whole result, once it has one and that has been opened. A route that was away has given no
 * key, so the result is opened again when `placement` says that it is back.
 */
export function useResult(part: ToolPart, host: Host | undefined, placement: Placement | undefined): Opened {
  const latest = useLatest(part);
  const hasResult = isFinished(part);
  const key = widgetKeyOf(part);
  // With no step the key is only the call's id, which a provider may give to a call in another chat too.
  const output = originOf(part)?.step ? undefined : part.output;
  const [opened, setOpened] = useState<Opened & { key: string }>();

  useEffect(() => {
    const current = new AbortController();
    const { signal } = current;

    function show(outcome: Opened): void {
      if (!signal.aborted) setOpened({ key, ...outcome });
    }

    /** With a `launcher`, the tool is called again first. */
    async function open(launcher?: Host): Promise<void> {
      try {
        if (launcher) await launchAgain(latest.current, launcher);
        show({ result: await wholeResult(latest.current, host) });
      } catch (thrown) {
        const error = thrown as Error & Diagnostic;
        accountOf(error)?.whenSignedIn(() => open(), signal);
        function retry(): void {
          // The button goes, so that a second click cannot call the tool again.
          show({ error });
          void open(error.code === "result-expired" ? host : launcher);
        }
        show({ error, retry: error.code === "result-sealed" ? undefined : retry });
      }
    }

    void open();
    return () => current.abort();
  }, [hasResult, key, output, latest, host, placement]);

  return hasResult && opened?.key === key ? opened : {};
}

import { useEffect, useMemo, useState } from "react";
import { CasementError } from "../../shared/error.js";
import { originOf, type ToolPart } from "../../shared/tool-part.js";
import type { Host } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { whenHealed } from "../element/healing.js";
import { toldToOwner } from "../lazy/host.js";
import { type Placement, placementOf } from "../remote/owner.js";
import { useLatest } from "./latest.js";

interface Placed {
  placement?: Placement;
  error?: Error & Diagnostic;
  /** Comes with `error`. */
  retry?(): void;
}

const foreignError = (): CasementError =>
  new CasementError(
    "part-foreign",
    "This call was made on another server, so its widget is not shown here.",
    "Give CasementToolPart hosts, or give each server's two hosts the same server.id.",
  );

/** Whether `host` may show the part's widget. It is empty until the host has answered. */
export function usePlacement(part: ToolPart, host: Host | undefined, isChosen: boolean): Placed {
  const latest = useLatest(part);
  const { server, serverId } = originOf(part) ?? {};
  const [attempt, setAttempt] = useState(0);
  // An answer holds only for the question that it was given to.
  const question = useMemo(
    () => ({ host, server, serverId, isChosen, attempt }),
    [host, server, serverId, isChosen, attempt],
  );
  const [answer, setAnswer] = useState<Placed & { question: object }>();

  useEffect(() => {
    const { host, isChosen } = question;
    let current: AbortController | undefined;

    async function ask(host: Host, tries: number, failure?: Diagnostic): Promise<void> {
      current?.abort();
      current = new AbortController();
      const { signal } = current;
      try {
        const placement = await placementOf(latest.current, host, isChosen);
        if (signal.aborted) return;
        setAnswer({ question, placement, error: placement === "foreign" ? foreignError() : undefined });
      } catch (thrown) {
        const error = thrown as Error & Diagnostic;
        if (signal.aborted || toldToOwner.has(error)) return;
        // The same failure again is no news for `onError`.
        if (!failure || failure.code !== error.code) setAnswer({ question, placement: "unreachable", error });
        whenHealed(error, tries, signal, () => ask(host, tries + 1, error));
      }
    }

    if (host) void ask(host, 0);
    return () => current?.abort();
  }, [question, latest]);

  if (answer?.question !== question) return {};
  return { ...answer, retry: answer.error && (() => setAttempt(attempt + 1)) };
}

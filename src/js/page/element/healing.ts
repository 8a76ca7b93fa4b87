// A mount that fails leaves no widget to heal itself, so the components try it again.
import { RETRIES, retryWait } from "../../shared/retry.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import { accountOf } from "../remote/account.js";

const PASSING = [
  "client-unreachable",
  "client-session-lost",
  "client-failed",
  "route-failed",
  "call-timeout",
];

/** Runs `again` after a wait that doubles, or as soon as the network is back or the user has signed in. A server's own refusal is final. */
export function whenHealed(
  error: Diagnostic & { serverMessage?: string },
  tries: number,
  signal: AbortSignal,
  again: () => void,
): void {
  accountOf(error)?.whenSignedIn(again, signal);
  if (!PASSING.includes(error.code) || error.serverMessage !== undefined || tries >= 2 * RETRIES) return;
  addEventListener("online", again, { signal });
  if (tries >= RETRIES) return;
  const whenVisible = (): void =>
    document.hidden ? document.addEventListener("visibilitychange", again, { signal }) : again();
  const timer = setTimeout(whenVisible, retryWait(tries));
  signal.addEventListener("abort", () => clearTimeout(timer));
}

/** A retry takes its button away, and the focus would fall to the start of the page. */
export function takeFocus(place: HTMLElement): void {
  place.tabIndex = -1;
  place.focus({ preventScroll: true });
  place.addEventListener("blur", () => place.removeAttribute("tabindex"), { once: true });
}

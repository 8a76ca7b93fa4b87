/** Longer than the gap in a double click, and than the time it takes to notice a dialog. */
const QUIET_MS = 600;

/**
 * Threat: a widget has the user click or tap quickly at the place where "Allow" is about to appear.
 * So `buttons` work only after a quiet moment, and a press before then starts the moment again.
 * Returns the way to start it again.
 */
export function armAfterQuiet(box: HTMLElement, buttons: HTMLElement[], signal: AbortSignal): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isArmed = false;

  function setArmed(armed: boolean): void {
    isArmed = armed;
    for (const button of buttons) button.setAttribute("aria-disabled", String(!armed));
  }

  function restart(): void {
    setArmed(false);
    clearTimeout(timer);
    if (!document.hidden) timer = setTimeout(setArmed, QUIET_MS, true);
  }

  // A press that began too early does not count, however long it is held.
  let beganEarly = false;
  const options = { signal, capture: true };
  const onPress = (event: Event): void => {
    if (event instanceof KeyboardEvent && event.key !== "Enter" && event.key !== " ") return;
    beganEarly = !isArmed || (event as KeyboardEvent).repeat === true;
    if (beganEarly) restart();
  };
  const onClick = (event: Event): void => {
    const isRefused = (!isArmed || beganEarly) && buttons.includes(event.target as HTMLElement);
    beganEarly = false;
    if (isRefused) event.stopPropagation();
  };
  box.addEventListener("pointerdown", onPress, options);
  box.addEventListener("keydown", onPress, options);
  box.addEventListener("click", onClick, options);
  document.addEventListener("visibilitychange", restart, { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
  restart();
  return restart;
}

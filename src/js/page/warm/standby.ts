import { NO_STANDBY_VENDOR, STANDBY_ATTRIBUTE, STANDBY_MS, standbyFrame } from "../../shared/standby.js";
import type { HostOptions } from "../../shared/types/host.js";

export function mayWarm({ warm }: HostOptions): boolean {
  if (warm === false || typeof document === "undefined") return false;
  return !(navigator as { connection?: { saveData?: boolean } }).connection?.saveData;
}

/** A place in the page that nobody sees, and that the page's own selectors do not reach into. */
export function hiddenPlace(): ShadowRoot {
  const holder = document.documentElement.appendChild(document.createElement("div"));
  holder.style.setProperty("display", "none", "important");
  holder.setAttribute(STANDBY_ATTRIBUTE, "");
  return holder.attachShadow({ mode: "closed" });
}

/** Starts the proxy for a widget that is about to be shown, while the core and the widget are on their way. */
export function standBy(options: HostOptions): void {
  const frame =
    mayWarm(options) && navigator.vendor !== NO_STANDBY_VENDOR && standbyFrame(options.sandboxUrl);
  if (!frame || document.querySelector(`[${STANDBY_ATTRIBUTE}]`)) return;
  const place = hiddenPlace();
  place.append(Object.assign(document.createElement("iframe"), frame));
  setTimeout(() => place.host.remove(), STANDBY_MS);
}

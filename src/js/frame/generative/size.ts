import type { HostContext } from "../../shared/types/host.js";
import { notify } from "../client.js";

// The frame follows its content a moment late. A scrollbar for that moment would reflow everything.
const noScrollbar = new CSSStyleSheet();
noScrollbar.replaceSync(":where(html){scrollbar-width:none}");
document.adoptedStyleSheets = [noScrollbar];

const context: HostContext = {};
let reported = 0;

export function takeRoom(changes: HostContext): void {
  Object.assign(context, changes);
  reportSize();
}

export function reportSize(): void {
  const height = Math.ceil(document.documentElement.getBoundingClientRect().height);
  const { height: fixed, maxHeight = Infinity } = context.containerDimensions ?? {};
  const isScrolled = context.displayMode !== "inline" || height > (fixed ?? maxHeight);
  if (noScrollbar.disabled !== isScrolled) noScrollbar.disabled = isScrolled;
  if (height !== reported) notify("ui/notifications/size-changed", { height });
  reported = height;
}

export function followSize(): void {
  new ResizeObserver(reportSize).observe(document.documentElement);
}

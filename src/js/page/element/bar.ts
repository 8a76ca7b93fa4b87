// The line above a widget that says whose it is and what it may reach.
import { sourcesOf } from "../../shared/csp-sources.js";
import type { Widget } from "../../shared/types/widget.js";

export const STRINGS = {
  loading: "Loading…",
  retry: "Try again",
  joined: "Shown in the open widget",
  // It speaks of the grant, since some browsers leave WebRTC open whatever the policy says.
  reachesNothing: "Was granted no other site",
  reaches: "Can reach {sites}",
  reachesAny: "Can reach any site",
  uses: "Can use {permissions}",
  camera: "the camera",
  microphone: "the microphone",
  geolocation: "your location",
  clipboardWrite: "the clipboard",
};

/** The words of the element and the React components. A name in braces is filled in. */
export type WidgetStrings = Omit<typeof STRINGS, "joined"> & { joined?: string };

const BAR = `padding: 0.35em 0.75em; font: var(--casement-font, 0.8125rem/1.5 system-ui, sans-serif); font-size: 0.8125rem;
  color: var(--casement-text, inherit); border-block-end: 1px solid var(--casement-border, #8886); overflow-wrap: anywhere`;

/** Read from the CSP in force, since a policy's own `csp` can allow more than was granted. */
function sitesOf({ csp }: Widget): string[] | "any" {
  const sources = csp === undefined ? "any" : sourcesOf(csp);
  return sources === "any" ? sources : [...new Set(sources.map((source) => source.replace(/^\w+:\/\//, "")))];
}

function span(part: string, text: string): HTMLElement {
  const made = Object.assign(document.createElement("bdi"), { textContent: text });
  made.part.add(part);
  return made;
}

/** Fills `place` with the bar of `widget`, or empties it. A long bar is one line until it is opened. */
export function drawBar(place: Element, widget: Widget | undefined, own?: Partial<WidgetStrings>): void {
  if (!widget) return place.replaceChildren();
  const strings = { ...STRINGS, ...own };
  const sites = sitesOf(widget);
  const permissions = widget.granted.permissions.map((name) => strings[name]).join(", ");
  const reach =
    sites === "any"
      ? strings.reachesAny
      : sites.length > 0
        ? strings.reaches.replace("{sites}", () => sites.join(", "))
        : strings.reachesNothing;
  const access = [permissions && strings.uses.replace("{permissions}", () => permissions), reach];
  const [name, text] = [widget.server?.name ?? widget.title, access.filter(Boolean).join(" · ")];
  // Drawing the same words again would close the bar, and take the focus from it.
  if (place.firstChild?.textContent === `${name} · ${text}`) return;

  const server = span("server", name);
  server.style.fontWeight = "600";
  const isLong = sites !== "any" && sites.length > 2;
  const bar = document.createElement(isLong ? "details" : "div");
  const line = isLong ? bar.appendChild(document.createElement("summary")) : bar;
  bar.part.add("owner");
  bar.style.cssText = BAR;
  line.append(server, " · ", span("access", text));
  if (isLong) {
    line.style.cssText = "overflow: hidden; text-overflow: ellipsis; white-space: nowrap; cursor: pointer";
    bar.addEventListener(
      "toggle",
      () => (line.style.whiteSpace = bar.hasAttribute("open") ? "normal" : "nowrap"),
    );
  }
  place.replaceChildren(bar);
}

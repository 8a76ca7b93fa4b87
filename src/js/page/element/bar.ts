// The line above a widget that says whose it is and what it may reach.
import { sourcesOf } from "../../shared/csp-sources.js";
import type { Diagnostic, Widget } from "../../shared/types/widget.js";

export const STRINGS = {
  loading: "Loading…",
  retry: "Try again",
  failed: "This could not be shown.",
  stalled: "This is not responding.",
  signInNeeded: "Sign in to {server} to see this.",
  signIn: "Sign in",
  unnamedServer: "its server",
  joined: "Shown in the view that is already open",
  // Silence promises nothing, and some browsers leave WebRTC open whatever the policy says.
  reachesNothing: "",
  reaches: "Can connect to {sites}",
  reachesAny: "Can connect to any website",
  uses: "Can use {permissions}",
  camera: "your camera",
  microphone: "your microphone",
  geolocation: "your location",
  clipboardWrite: "your clipboard",
};

/** The words of the element and the React components. A name in braces is filled in. */
export type WidgetStrings = Omit<typeof STRINGS, Optional> & Partial<typeof STRINGS>;
type Optional = "joined" | "failed" | "stalled" | "signInNeeded" | "signIn" | "unnamedServer";

/** What a user is told of a failure, above the error's own message. */
export function summaryOf({ code }: Diagnostic, own?: Partial<WidgetStrings>): string {
  const key = code === "widget-unresponsive" ? "stalled" : "failed";
  return own?.[key] ?? STRINGS[key];
}

/** What a user is told in place of a failure that a sign-in mends, and the label of its button. */
export function signInWords(
  server: string | undefined,
  own?: Partial<WidgetStrings>,
): { summary: string; label: string } {
  const { signInNeeded, signIn, unnamedServer } = { ...STRINGS, ...own };
  return { summary: signInNeeded.replace("{server}", () => server ?? unnamedServer), label: signIn };
}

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
  if (place.firstChild?.textContent === (text ? `${name} · ${text}` : name)) return;

  const server = span("server", name);
  server.className = "casement-name";
  const isLong = sites !== "any" && sites.length > 2;
  const bar = document.createElement(isLong ? "details" : "div");
  const line = isLong ? bar.appendChild(document.createElement("summary")) : bar;
  bar.part.add("owner");
  bar.className = "casement-bar";
  line.append(server, text && " · ", span("access", text));
  place.replaceChildren(bar);
}

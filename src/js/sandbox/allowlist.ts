// The `Connection-Allowlist` header, which closes what a CSP cannot: WebRTC and connection hints.
import { sourcesOf } from "../shared/csp-sources.js";

const HOST_SOURCE = /^(?:[a-z][a-z\d+.-]*:\/\/)?((?:\*\.)?[a-z\d.-]+)(?::(\d+|\*))?(?:\/|$)/;

/** The scheme is left open, as a CSP source also takes in its secure and its WebSocket forms. */
function patternsOf(source: string): string[] {
  const [, host, port] = HOST_SOURCE.exec(source.toLowerCase()) ?? [];
  if (!host) return [];
  const isDefault = [undefined, "80", "443"].includes(port);
  return [...(isDefault ? [`*://${host}/*`] : []), ...(port ? [`*://${host}:${port}/*`] : [])];
}

/**
 * Threat: a widget sends data to a STUN or TURN server, which no CSP governs. Any list at all closes
 * WebRTC, so this one only has to be as wide as the policy, which still judges each load and redirect.
 * It never holds `response-origin`, through which a widget could reach a page without the header.
 * Cost: no widget behind this proxy can use WebRTC.
 */
export function connectionAllowlist(policy: string): string {
  const sources = sourcesOf(policy);
  const patterns = sources === "any" ? ["*://*:*/*"] : new Set(sources.flatMap(patternsOf));
  return `(${[...patterns].map((pattern) => `"${pattern}"`).join(" ")});redirects=allow`;
}

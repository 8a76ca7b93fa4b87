// Answers that the page's server put in its HTML, with `headTags`. Each is given once.
import { HEAD_ATTRIBUTE, type HeadData } from "../../shared/route.js";
import { takeStarted } from "../../shared/started.js";

/** A user can sign out while the page is open, so the answers count only as it starts. */
const FRESH_MS = 30_000;

const taken = new Set<string>();

function headData(): HeadData[] {
  if (typeof document === "undefined" || performance.now() > FRESH_MS) return [];
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  // Threat: Back shows a stored copy of the page to a user who has signed out since.
  if (navigation?.type === "back_forward" || navigation?.transferSize === 0) return [];
  const scripts = document.querySelectorAll<HTMLScriptElement>(`script[${HEAD_ATTRIBUTE}]`);
  return [...scripts].map(({ text }): HeadData => JSON.parse(text)).filter(({ version }) => version === 1);
}

function take<Kind extends "servers" | "tools" | "widgets">(
  kind: Kind,
  address: string,
): HeadData[Kind][string] | undefined {
  const key = `${kind} ${address}`;
  if (taken.has(key)) return undefined;
  taken.add(key);
  return headData().find((data) => Object.hasOwn(data[kind], address))?.[kind][address] as
    HeadData[Kind][string] | undefined;
}

/** The route's list of servers or of tools. */
export function listFromHead(kind: "servers" | "tools", address: string): Response | undefined {
  const answer = take(kind, address);
  return answer && new Response(answer.body, { headers: answer.headers });
}

/** Reads a widget from the address under which the browser may keep it for good, if the head names one. */
export async function getWidget(
  address: string,
  get: (address: string) => Promise<Response>,
): Promise<Response> {
  const named = take("widgets", address);
  if (!named) return get(address);
  // The head's own request had none of the client's headers, which the route may need.
  const started = await takeStarted(named)?.catch(() => undefined);
  return started?.ok ? started : get(named);
}

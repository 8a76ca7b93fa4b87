// `casement check --route`: holds a widgets' route, in any language, to the rules of docs/server.md.
import type { Diagnostic } from "../../shared/types/widget.js";
import { count, entry } from "../report-text.js";
import { printable } from "../upstream.js";
import { boundedBodies, contentType, otherSites } from "./callers.js";
import type { Probe, Reply } from "./probe.js";
import { privateReads, widgetRead } from "./reads.js";
import { failed, type Outcome, type Subject, unchecked } from "./rule.js";
import { toolCalls, toolList } from "./tools.js";

const RULES = [toolList, toolCalls, widgetRead, privateReads, otherSites, contentType, boundedBodies];

/** What `--json` prints. */
export interface RouteReport {
  version: 1;
  ok: boolean;
  errors: Diagnostic[];
  unchecked: Diagnostic[];
  passed: Diagnostic[];
}

const SIGN_IN = unchecked(
  "route-sign-in",
  "Who is signed in, and whose server they reach, cannot be seen from outside.",
);

/** Every rule reads a refusal as a pass, so none is tried on a route that refuses everything. */
function noList({ status, text }: Reply): Outcome {
  const why =
    status === 0 ? `could not be reached: ${text}` : `answered tools/list with status ${status} and no list.`;
  return failed("route-failed", `The route ${why}`, "Give its exact URL, and any sign-in with --header.");
}

async function tryRules(given: Omit<Subject, "tools">): Promise<Outcome[]> {
  const list = (probe: Probe): Promise<Reply> => probe.ask("tools/list");
  const first = await list(given.probe);
  if (!Array.isArray(first.result?.tools)) return [noList(first)];
  const subject = { ...given, tools: first.result.tools.map(Object) };
  const outcomes: Outcome[] = [];
  for (const rule of RULES) {
    const found = await rule(subject);
    const again = await list(given.probe);
    if (!again.result)
      return [...outcomes, ...found.filter(({ verdict }) => verdict === "failed"), noList(again)];
    outcomes.push(...found);
  }
  return [...outcomes, SIGN_IN];
}

export async function examineRoute(given: Omit<Subject, "tools">): Promise<RouteReport> {
  const outcomes = await tryRules(given);
  const having = (wanted: Outcome["verdict"]): Diagnostic[] =>
    outcomes.flatMap(({ verdict, ...diagnostic }) => (verdict === wanted ? [diagnostic] : []));
  const errors = having("failed");
  return {
    version: 1,
    ok: errors.length === 0,
    errors,
    unchecked: having("unchecked"),
    passed: having("passed"),
  };
}

export const routeText = (report: RouteReport): string =>
  [
    ...report.passed.flatMap(entry("passed")),
    ...report.unchecked.flatMap(entry("not checked")),
    ...report.errors.flatMap(entry("error")),
    "",
    `${count(report.errors.length, "error")}, ${report.passed.length} passed, ${report.unchecked.length} not checked.`,
  ]
    .map(printable)
    .join("\n");

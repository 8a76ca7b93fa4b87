import type { Tool } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import type { Probe } from "./probe.js";
import { widgetUriOf } from "../../shared/widget-uri.js";

/** The route, what it lists, and what the user said about it. */
export interface Subject {
  probe: Probe;
  tools: Tool[];
  safeTools: string[];
  privateResources: string[];
}

export interface Outcome extends Diagnostic {
  verdict: "passed" | "failed" | "unchecked";
}

export type Rule = (subject: Subject) => Promise<Outcome[]>;

const giving =
  (verdict: Outcome["verdict"]) =>
  (code: string, message: string, hint = ""): Outcome => ({ verdict, code, message, hint });

export const [passed, failed, unchecked] = [giving("passed"), giving("failed"), giving("unchecked")];

export const widgetOf = ({ tools }: Subject): string | undefined => tools.map(widgetUriOf).find(Boolean);

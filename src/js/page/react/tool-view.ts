// What the status and the fallback of a tool part are drawn from.
import type { ToolPart, ToolState } from "../../shared/tool-part.js";
import type { ToolResult } from "../../shared/types/mcp.js";
import type { Diagnostic } from "../../shared/types/widget.js";

export const LABELS = {
  streaming: "Preparing {tool}…",
  running: "Working on {tool}…",
  approval: "Allow the assistant to use {tool}?",
  question: "{tool} is waiting for your answer",
  signingIn: "Waiting for you to sign in",
  done: "Used {tool}",
  failed: "There was a problem with {tool}",
  denied: "{tool} was not allowed",
  stopped: "{tool} was stopped",
  interrupted: "{tool} was stopped, but may have gone through",
  unavailable: "This could not be shown.",
  approve: "Allow",
  deny: "Deny",
  retry: "Try again",
  relaunch: "Open again",
  image: "An image from {tool}",
  yes: "Yes",
  no: "No",
};
export type Labels = typeof LABELS;

export interface ToolPartView {
  state: ToolState;
  /** The tool's name on its MCP server. */
  tool: string;
  title: string;
  /** The result's text, or the reason for a failure. */
  text: string;
  /** The whole result. Its `_meta` is for the widget alone. */
  result?: ToolResult;
  /** Why the tool's widget cannot be shown. */
  error?: Error & Diagnostic;
  /** Mounts the widget anew. */
  retry?(): void;
  part: ToolPart;
}

import type { Diagnostic } from "../shared/types/widget.js";
import { NO_ANSWER } from "./dev-config.js";

/** The host's own hints for these speak to whoever embeds it. */
const AUTHOR_HINTS = new Map([
  ["call-timeout", "A tool that takes longer than a minute must report progress."],
  ["tool-unknown", "The server does not list it now. If you renamed the tool, call it by its new name."],
]);

/**
 * An error of any kind, in a diagnostic's shape. A host keeps a server's own words out of its
 * messages, but here the reader is that server's author.
 */
export function explain(error: unknown): Diagnostic {
  const {
    code,
    message = String(error),
    hint = "",
    fixes,
    cause,
  } = Object(error) as Partial<Diagnostic> & { cause?: unknown };
  const known = { code: typeof code === "string" ? code : "", message, hint, ...(fixes && { fixes }) };
  if (AUTHOR_HINTS.has(known.code)) return { ...known, hint: AUTHOR_HINTS.get(known.code) as string };
  if (!(cause instanceof Error)) return known;
  // The 1.x SDK repeats the code, once on each side of the connection.
  const words = cause.message.replace(/^(MCP error -?\d+: )+/, "");
  if ("data" in cause && cause.data === NO_ANSWER) {
    return { ...known, message: `${message.replace(/ with code -?\d+/, "")} ${words}`, hint: "" };
  }
  // The hint of this code only points at the cause.
  return { ...known, message: `${message} ${words}`, hint: code === "client-failed" ? "" : hint };
}

import { type JSONRPCMessage, type RequestId, SdkError } from "@modelcontextprotocol/client";
import { type Ending, NO_ANSWER } from "./dev-config.js";
import type { EraTransport } from "./era.js";

/** A connection to an author's server. */
export interface Upstream extends EraTransport {
  /** Set before `onclose`, if the server's side ended it. */
  ending?: Ending;
}

/** Stands in for the answer to a request that will get no usable one. */
export const noAnswer = (id: RequestId, message: string): JSONRPCMessage => ({
  jsonrpc: "2.0",
  id,
  error: { code: -32000, message, data: NO_ANSWER },
});

export function parseOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const excerpt = (text: string, length = 300): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

export function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // The SDK's own codes say less than its words do.
  const { status, code: own } = Object(error.cause ?? error);
  const code = status ?? (error instanceof SdkError ? undefined : own);
  const message = excerpt(error.message);
  return code === undefined || message.includes(String(code)) ? message : `${message} (${code})`;
}

/** A server's text for a terminal, which would obey its control characters. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");

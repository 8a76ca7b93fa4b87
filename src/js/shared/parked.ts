// Calls that wait, on a protocol before 2026-07-28, for the answer to a question that went to the user.
import { CasementError } from "./error.js";
import { processWide } from "./process-wide.js";
import type { RequestOptions, ToolResult } from "./types/mcp.js";

const PREFIX = "casement/parked/";

export interface Parked {
  /** The id of its record in the ledger. */
  callId?: string;
  /** Aborts when the server stops waiting for the answer. */
  signal?: AbortSignal;
  resume(response: unknown, options: RequestOptions): Promise<ToolResult>;
  withdraw(): void;
}

/** By the `requestState` that stands for each. */
export const parked = processWide("parked calls", () => new Map<unknown, Parked>());

export const newParkedState = (): string => PREFIX + crypto.getRandomValues(new Uint32Array(4)).join("-");

export const isParked = (state: unknown): boolean => String(state).startsWith(PREFIX);

export async function resume(
  state: unknown,
  response: unknown,
  options: RequestOptions,
): Promise<ToolResult> {
  const found = parked.get(state);
  if (found) return found.resume(response, options);
  throw new CasementError(
    "elicit-expired",
    "The answer was not sent, since its call is no longer waiting here.",
    "Before protocol 2026-07-28, an answer must reach the instance that asked, within ten minutes.",
  );
}

/** Throws if the server has given up the question that `state` stands for. */
export function checkStillAsked(state: unknown): void {
  if (!parked.get(state)?.signal?.aborted) return;
  throw new CasementError(
    "elicit-expired",
    "The answer was not sent, since the server had stopped waiting for it.",
    "Have the call made again.",
  );
}

export function withdrawParked(callId: string): void {
  for (const call of parked.values()) if (call.callId === callId) call.withdraw();
}

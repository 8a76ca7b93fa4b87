import { CasementError } from "../shared/error.js";

/** A request's text. It stops reading as soon as there is more than `most` bytes, or `signal` aborts. */
export async function readBody(request: Request, most: number, signal: AbortSignal): Promise<string> {
  if (!request.body) return "";
  const reader = request.body.getReader();
  // Cancelling the stream would reset the connection under some servers, and lose the refusal.
  const stop = (): void => reader.releaseLock();
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    const decoder = new TextDecoder("utf-8", { fatal: true });
    for (let text = "", bytes = 0; ;) {
      const { done, value } = await reader.read();
      if (done) return text + decoder.decode();
      if ((bytes += value.length) > most) {
        throw new CasementError("limit-exceeded", "The request is too large.", "Raise limits.messageBytes.");
      }
      text += decoder.decode(value, { stream: true });
    }
  } finally {
    signal.removeEventListener("abort", stop);
    stop();
  }
}

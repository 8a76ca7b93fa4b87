import { CasementError } from "../shared/error.js";
import type { Diagnostic } from "../shared/types/widget.js";
import type { Transfers } from "./transfers.js";

export type Refusal = Diagnostic & { status: number };

const refusal = (status: number, error: CasementError): Refusal => Object.assign(error, { status });

const alreadyRead = (): Refusal =>
  refusal(
    400,
    new CasementError(
      "message-invalid",
      "The request's body is empty, or a middleware such as express.json() has already read it.",
      "Put this route before express.json() or whatever else reads the body.",
    ),
  );

/** A request's text. It stops reading as soon as there is more than `most` bytes, it stalls, or `signal` aborts. */
export async function readBody(
  request: Request,
  most: number,
  transfers: Transfers,
  signal: AbortSignal,
): Promise<string | Refusal> {
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  let hasStalled = false;
  // Cancelling the stream would reset the connection under some servers, and lose the refusal.
  const stop = (): void => reader?.releaseLock();
  const transfer = transfers.start(0, () => ((hasStalled = true), stop()));
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    if (request.bodyUsed || !request.body) return alreadyRead();
    reader = request.body.getReader();
    const decoder = new TextDecoder("utf-8", { fatal: true });
    for (let text = "", bytes = 0; ;) {
      const { done, value } = await reader.read();
      if (done) return bytes === 0 ? alreadyRead() : text + decoder.decode();
      if ((bytes += value.length) > most) {
        return refusal(
          413,
          new CasementError("limit-exceeded", "The request is too large.", "Raise limits.messageBytes."),
        );
      }
      text += decoder.decode(value, { stream: true });
      transfer.moved(bytes);
    }
  } catch {
    return hasStalled
      ? refusal(
          408,
          new CasementError("limit-exceeded", "The request's body stopped coming.", "Send it again."),
        )
      : refusal(
          400,
          new CasementError(
            "message-invalid",
            "The request's body could not be read as UTF-8 text.",
            "Send JSON.",
          ),
        );
  } finally {
    transfer.end();
    signal.removeEventListener("abort", stop);
    stop();
  }
}

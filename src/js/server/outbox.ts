import type { Transfer, Transfers } from "./transfers.js";

const CHUNK_BYTES = 64 * 1024;
/** Past this much unread progress the oldest is dropped, so the last step always arrives. */
const MOST_UNREAD_CHARACTERS = 256 * 1024;
/** Proxies end a response that is silent for a minute, and some after half of one. */
const HEARTBEAT_MS = 15_000;

/** A response's body that gives out no more than its reader takes. */
export class Outbox {
  readonly body: ReadableStream<Uint8Array>;
  #transfers: Transfers;
  #stream!: ReadableStreamDefaultController<Uint8Array>;
  #steps: string[] = [];
  #unread = 0;
  #last?: { bytes: Uint8Array; sent: number; transfer: Transfer };
  #isOpen = true;
  #isWanted = false;
  #heartbeat?: ReturnType<typeof setTimeout>;

  constructor(transfers: Transfers, onHangUp?: () => void) {
    this.#transfers = transfers;
    const source: UnderlyingDefaultSource<Uint8Array> = {
      start: (stream) => void (this.#stream = stream),
      pull: () => ((this.#isWanted = true), this.#flush()),
      cancel: () => (this.#close(), onHangUp?.()),
    };
    this.body = new ReadableStream(source, { highWaterMark: 0 });
  }

  report(step: string): void {
    if (!this.#isOpen) return;
    this.#steps.push(step);
    this.#unread += step.length;
    while (this.#unread > MOST_UNREAD_CHARACTERS && this.#steps.length > 1) {
      this.#unread -= this.#steps.shift()?.length ?? 0;
    }
    this.#flush();
  }

  end(text: string): void {
    if (!this.#isOpen) return;
    const bytes = new TextEncoder().encode(text);
    this.#last = { bytes, sent: 0, transfer: this.#watch(bytes.length) };
    this.#flush();
  }

  fail(error: unknown): void {
    this.#close();
    this.#stream.error(error);
  }

  #watch(bytes: number): Transfer {
    return this.#transfers.start(bytes, () => this.fail(new Error("The answer was not read in time.")));
  }

  #flush(): void {
    if (!this.#isOpen || !this.#isWanted) return;
    clearTimeout(this.#heartbeat);
    const last = this.#last;
    if (this.#steps.length > 0) {
      this.#unread = 0;
      this.#send(new TextEncoder().encode(this.#steps.splice(0).join("")));
    } else if (!last) {
      // JSON allows a space before the next line, so every reader takes it.
      this.#heartbeat = setTimeout(() => this.report(" "), HEARTBEAT_MS);
    } else {
      // A copy, since a view would keep all of the bytes alive in a socket's buffer.
      const chunk = last.bytes.slice(last.sent, (last.sent += CHUNK_BYTES));
      last.transfer.moved(last.bytes.length);
      this.#send(chunk);
      if (this.#isOpen && last.sent >= last.bytes.length) {
        this.#close();
        this.#stream.close();
      }
    }
  }

  #send(chunk: Uint8Array): void {
    this.#isWanted = false;
    this.#stream.enqueue(chunk);
  }

  #close(): void {
    this.#isOpen = false;
    clearTimeout(this.#heartbeat);
    this.#last?.transfer.end();
    this.#last = undefined;
    this.#steps = [];
  }
}

/** A body for a text that is ready. A short one needs no watching. */
export function bodyOf(text: string, transfers: Transfers): BodyInit {
  if (text.length <= CHUNK_BYTES) return text;
  const outbox = new Outbox(transfers);
  outbox.end(text);
  return outbox.body;
}

import type { JsonObject } from "../../shared/types/mcp.js";
import type { Diagnostic, Widget } from "../../shared/types/widget.js";
import { CODE, DONE, FAULT } from "../../shared/generative-methods.js";
import { faultDiagnostic, unfinished } from "./problems.js";

const MOST_DIAGNOSTICS = 20;

/** One piece of code in one frame. Scripts cannot be undone, so other code gets another run. */
export class Run {
  readonly key = crypto.getRandomValues(new Uint32Array(2)).join("-");
  readonly holder = document.createElement("div");
  readonly diagnostics: Diagnostic[] = [];
  widget: Widget | undefined;
  code = "";
  isEnded = false;
  readonly #onDiagnostic: (diagnostic: Diagnostic) => void;
  /** The frame that has all of the code but `#unsent`. */
  #fed: HTMLIFrameElement | undefined;
  #unsent = "";
  #sendTimer: number | undefined;
  #endTimer: number | undefined;
  #isSettled = false;
  #settle!: () => void;
  readonly settled = new Promise<void>((resolve) => (this.#settle = resolve));

  constructor(onDiagnostic: (diagnostic: Diagnostic) => void) {
    this.#onDiagnostic = onDiagnostic;
  }

  /** Chunks that come close together cross as one message. */
  write(chunk: string): void {
    this.code += chunk;
    this.#unsent += chunk;
    this.#sendTimer ??= window.setTimeout(() => this.#send());
  }

  end(patienceMs: number): void {
    if (this.isEnded) return;
    this.isEnded = true;
    this.#send();
    if (this.#isSettled) return;
    this.#endTimer = window.setTimeout(() => this.stop(unfinished(`after ${patienceMs} ms`)), patienceMs);
  }

  /** A remount needs the code from its start. An SDK `App`'s handshake in the same frame does not. */
  handshakeDone(frame: HTMLIFrameElement): void {
    if (frame === this.#fed) return;
    this.#fed = frame;
    this.#unsent = this.code;
    this.#send();
  }

  /** Everything here comes from a frame in which the widget's own code may be running. */
  hear(method: string, params: JsonObject): void {
    if (method === FAULT) this.report(faultDiagnostic(params));
    else if (method === DONE && this.isEnded) this.stop();
  }

  report(diagnostic: Diagnostic): void {
    const isKnown = this.diagnostics.some(({ message }) => message === diagnostic.message);
    if (isKnown || this.diagnostics.length >= MOST_DIAGNOSTICS) return;
    this.diagnostics.push(diagnostic);
    this.#onDiagnostic(diagnostic);
  }

  /** Ends the wait for the scripts. A reason counts only if they have not run. */
  stop(reason?: Diagnostic, { quietly = false } = {}): void {
    if (this.#isSettled) return;
    this.#isSettled = true;
    clearTimeout(this.#endTimer);
    this.#settle();
    if (reason && quietly) this.diagnostics.push(reason);
    else if (reason) this.report(reason);
  }

  #send(): void {
    clearTimeout(this.#sendTimer);
    this.#sendTimer = undefined;
    if (!this.widget || this.widget.frame !== this.#fed) return;
    this.widget.notify(CODE, { text: this.#unsent, isLast: this.isEnded });
    this.#unsent = "";
  }
}

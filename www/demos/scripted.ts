// What the two demos share: a fixed text, played at about a model's pace.
import type { Diagnostic } from "../../src/js/page/core/index.js";
import { pause } from "../../src/js/shared/pause.js";

export interface PlayOptions {
  theme: "light" | "dark";
  sandboxUrl?: string;
  onMessage(text: string): void;
  onDiagnostic(diagnostic: Diagnostic): void;
}

export interface Playing {
  setTheme(theme: "light" | "dark"): void;
  /** Shows a framed demo on another render path, as it stands. */
  move?(sandboxUrl: string | undefined): Promise<void>;
  close(): Promise<void>;
}

const CHUNK = 24;
const CHUNK_MS = 16;

/** Adds a caption to `container` and plays `text` into `write`. `stop` removes the caption. */
export function playScript(
  container: HTMLElement,
  text: string,
  stream: { write(chunk: string): void; end(): unknown },
): { stop(): void } {
  const caption = document.createElement("p");
  caption.style.cssText = "margin:8px 0 0;font-size:12px;font-variant-numeric:tabular-nums;opacity:.75";
  container.append(caption);
  let isStopped = false;
  void (async () => {
    for (let at = 0; at < text.length && !isStopped; at += CHUNK) {
      stream.write(text.slice(at, at + CHUNK));
      const played = Math.min(at + CHUNK, text.length);
      caption.textContent = `Scripted stream, no model: ${played} of ${text.length} characters`;
      await pause(CHUNK_MS);
    }
    if (!isStopped) stream.end();
  })();
  return {
    stop() {
      isStopped = true;
      caption.remove();
    },
  };
}

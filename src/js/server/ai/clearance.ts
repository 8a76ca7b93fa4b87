// The SDK's stream gives a call first, and only then says that it needs approval. So a page could
// never tell that one will run. Here a call waits until that is known, and is marked if it does.
import type { ToolOrigin } from "../../shared/tool-output.js";
import type { Chunk } from "./answers.js";

type Call = Extract<Chunk, { type: "tool-call" }>;

const originOf = (call: Call): ToolOrigin | undefined =>
  call.toolMetadata?.casement as ToolOrigin | undefined;

export class ClearanceMarker {
  #emit: (chunk: Chunk) => void;
  #waiting?: Call;
  /** Calls can start before their chunks have been read. */
  #started = new Set<string>();

  constructor(emit: (chunk: Chunk) => void) {
    this.#emit = emit;
  }

  write(chunk: Chunk): void {
    // The request for an approval comes directly after its call.
    this.#flush(!["tool-approval-request", "abort", "error"].includes(chunk.type));
    if (chunk.type === "tool-result" || chunk.type === "tool-error") this.#started.delete(chunk.toolCallId);
    const origin = chunk.type === "tool-call" && !chunk.invalid ? originOf(chunk) : undefined;
    if (chunk.type !== "tool-call" || !origin || origin.isWidgetTool) return this.#emit(chunk);
    this.#waiting = chunk;
    if (this.#started.has(chunk.toolCallId)) this.#flush(true);
  }

  started(toolCallId: string): void {
    this.#started.add(toolCallId);
    if (this.#waiting?.toolCallId === toolCallId) this.#flush(true);
  }

  #flush(isCleared: boolean): void {
    const call = this.#waiting;
    if (!call) return;
    this.#waiting = undefined;
    if (!isCleared) return this.#emit(call);
    this.#emit({
      ...call,
      toolMetadata: { ...call.toolMetadata, casement: { ...originOf(call), isCleared } },
    });
  }
}

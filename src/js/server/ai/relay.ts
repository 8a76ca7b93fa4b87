// Passes the SDK's stream on to the page, with what the page and later requests must know added to it.
import type { TextStreamPart, ToolSet } from "ai";
import type { ToolOrigin } from "../../shared/tool-output.js";
import { originOf as originOfPart, type ToolPart } from "../../shared/tool-part.js";
import { stampMetadata } from "../turn/binding.js";
import { newStep, recordIdOf, ServerTool } from "../turn/server-tool.js";
import type { Toolbox } from "../turn/toolbox.js";

export type Chunk = TextStreamPart<ToolSet>;
type Of<Type> = Extract<Chunk, { type: Type }>;
type Call = Of<"tool-call">;
type Outcome = Of<"tool-result" | "tool-error">;

const originOf = (chunk: Call | Outcome): ToolOrigin | undefined =>
  chunk.toolMetadata?.casement as ToolOrigin | undefined;

const withOrigin = <Own extends Call | Outcome>(chunk: Own, more: Partial<ToolOrigin>): Own => ({
  ...chunk,
  toolMetadata: { ...chunk.toolMetadata, casement: { ...originOf(chunk), ...more } },
});

export class Relay {
  /** For the reasoning of each step. */
  readonly stamps: string[] = [];
  #toolbox: Toolbox;
  #emit: (chunk: Chunk) => void;
  #step = -1;
  /** A later chunk's metadata replaces an earlier one's, so the last is kept for each reasoning. */
  #reasoning = new Map<string, object>();
  /** The SDK gives a call first, and only then says that it needs approval. So it waits here until that is known. */
  #waiting?: Call;
  /** Calls can start before their chunks have been read. */
  #started = new Set<string>();
  /** By the id of each call that this request brings an approval for. */
  #approvedSteps: Map<string, string | undefined>;

  constructor(toolbox: Toolbox, emit: (chunk: Chunk) => void, lastCalls: ToolPart[]) {
    const approved = lastCalls.filter(
      ({ state, approval }) => state === "approval-responded" && approval?.approved,
    );
    this.#approvedSteps = new Map(approved.map((part) => [part.toolCallId, originOfPart(part)?.step]));
    this.#toolbox = toolbox;
    this.#emit = emit;
  }

  async write(chunk: Chunk): Promise<void> {
    // The request for an approval comes directly after its call.
    this.#flush(!["tool-approval-request", "abort", "error"].includes(chunk.type));
    switch (chunk.type) {
      case "start-step":
        this.#step++;
        return this.#emit(chunk);
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end":
        return this.#emit(this.#stamped(chunk));
      case "tool-call":
        return this.#hold(chunk);
      case "tool-approval-request":
        if (!chunk.isAutomatic) await this.#awaitApproval(chunk.toolCall as Call);
        return this.#emit(chunk);
      case "tool-result":
        this.#started.delete(chunk.toolCallId);
        return this.#emit(this.#inOwnStep(chunk));
      case "tool-error":
        this.#started.delete(chunk.toolCallId);
        return this.#emit(await this.#signed(this.#inOwnStep(chunk)));
      default:
        return this.#emit(chunk);
    }
  }

  started(toolCallId: string): void {
    this.#started.add(toolCallId);
    if (this.#waiting?.toolCallId === toolCallId) this.#flush(true);
  }

  #serverToolOf({ toolName }: { toolName: string }): ServerTool | undefined {
    const tool = this.#toolbox.tools.get(toolName);
    return tool instanceof ServerTool ? tool : undefined;
  }

  #hold(call: Call): void {
    // Providers use an id again, and the page must run each call of a widget's tool once.
    if (originOf(call)?.isWidgetTool) return this.#emit(withOrigin(call, { step: newStep() }));
    if (call.invalid || !this.#serverToolOf(call)) return this.#emit(call);
    this.#waiting = call;
    if (this.#started.has(call.toolCallId)) this.#flush(true);
  }

  #flush(isCleared: boolean): void {
    const call = this.#waiting;
    this.#waiting = undefined;
    if (call) this.#emit(isCleared ? withOrigin(call, { isCleared }) : call);
  }

  /** It is on record before the page can answer it. */
  async #awaitApproval(call: Call): Promise<void> {
    const id = await recordIdOf(call.toolCallId, originOf(call)?.step);
    await this.#serverToolOf(call)?.record(id, "awaitApproval", call.input);
  }

  /** The SDK gives an approved call this request's origin, but the step that made it names its record. */
  #inOwnStep<Own extends Outcome>(chunk: Own): Own {
    const step = this.#approvedSteps.get(chunk.toolCallId);
    this.#approvedSteps.delete(chunk.toolCallId);
    return step && originOf(chunk) ? withOrigin(chunk, { step }) : chunk;
  }

  async #signed(chunk: Of<"tool-error">): Promise<Chunk> {
    const signature = await this.#serverToolOf(chunk)?.signError(chunk.input, String(chunk.error));
    return signature && originOf(chunk) ? withOrigin(chunk, { signature }) : chunk;
  }

  #stamped(chunk: Of<"reasoning-start" | "reasoning-delta" | "reasoning-end">): Chunk {
    const stamp = this.stamps[this.#step];
    if (chunk.type === "reasoning-start") this.#reasoning.delete(chunk.id);
    if (chunk.providerMetadata) this.#reasoning.set(chunk.id, chunk.providerMetadata);
    if (!stamp || (chunk.type === "reasoning-delta" && !chunk.providerMetadata)) return chunk;
    return { ...chunk, providerMetadata: { ...this.#reasoning.get(chunk.id), ...stampMetadata(stamp) } };
  }
}

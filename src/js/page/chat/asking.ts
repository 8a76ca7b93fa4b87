// Puts tools' questions to the user, each in its tool part, and waits there for tasks.
import { warn } from "../../shared/options.js";
import { isTask, questionOf, type ToolPart, toolOf } from "../../shared/tool-part.js";
import type { SealedAnswer, SealedQuestion } from "../../shared/types/elicit.js";
import type { Host } from "../../shared/types/host.js";
import type { Diagnostic } from "../../shared/types/widget.js";
import type { RemoteClient } from "../remote/client.js";
import { isOthers } from "../remote/tool-part.js";
import type { HostState } from "./hosts.js";

interface Asked {
  host: Host;
  stop: AbortController;
}

const clientOf = (state: HostState | undefined): Partial<RemoteClient> => Object(state?.options?.client);

export class Asking {
  #hostOf: (part: ToolPart) => HostState | undefined;
  #onEnd: (state: string, answer: SealedAnswer | "over") => void;
  #isLive: (part: ToolPart) => boolean;
  /** These are by each question's `requestState`. */
  #asked = new Map<string, Asked>();
  #places = new Map<string, HTMLElement>();
  #everAsked = new Set<string>();

  constructor(
    hostOf: (part: ToolPart) => HostState | undefined,
    onEnd: (state: string, answer: SealedAnswer | "over") => void,
    isLive: (part: ToolPart) => boolean,
  ) {
    this.#isLive = isLive;
    this.#hostOf = hostOf;
    this.#onEnd = onEnd;
  }

  placeOf(part: ToolPart): HTMLElement | undefined {
    const state = questionOf(part)?.requestState;
    if (state === undefined || typeof document === "undefined") return undefined;
    if (!this.#places.has(state)) this.#places.set(state, document.createElement("div"));
    return this.#places.get(state);
  }

  /** Asks these questions, and takes any other off the screen. */
  show(open: ToolPart[]): void {
    const wanted = new Map(open.map((part) => [(questionOf(part) as SealedQuestion).requestState, part]));
    for (const [state, { host, stop }] of this.#asked) {
      const part = wanted.get(state);
      // A host that is replaced leaves its question to the next.
      if (part && this.#hostOf(part)?.host === host) continue;
      this.#asked.delete(state);
      stop.abort();
    }
    for (const [state, part] of wanted) if (!this.#asked.has(state)) void this.#ask(part);
  }

  /** The user has stopped the turn, so the question must not come back after a reload. */
  withdraw(part: ToolPart): void {
    const question = questionOf(part);
    if (question) clientOf(this.#hostOf(part)).withdraw?.(question);
  }

  async #ask(part: ToolPart): Promise<void> {
    const [question, state] = [questionOf(part) as SealedQuestion, this.#hostOf(part)];
    if (!state?.host) return;
    const { host, options } = state;
    const stop = new AbortController();
    const { signal } = stop;
    this.#asked.set(question.requestState, { host, stop });
    let answer: SealedAnswer | "over" = "over";
    // Nobody can have answered a question that has only just come, so the route need not be asked.
    const isNew = this.#isLive(part) && !this.#everAsked.has(question.requestState);
    this.#everAsked.add(question.requestState);
    try {
      const reasons = await Promise.all([
        !isNew && clientOf(state).isOver?.(question),
        isOthers(part, host).catch(() => false),
      ]);
      let isOver = reasons.includes(true);
      if (!isOver && isTask(question)) {
        const place = this.placeOf(part);
        const onprogress = ({ message = "" }): void => {
          // A screen reader says it again whenever it is set.
          if (place && place.textContent !== message) place.textContent = message;
        };
        await clientOf(state).waitForTask?.(question, { signal, onprogress });
        // Another tab may have stopped it, or taken its result.
        isOver = !!(await clientOf(state).isOver?.(question));
      }
      if (!isOver)
        answer = await host.elicit(question, {
          tool: toolOf(part).tool,
          signal,
          container: this.placeOf(part),
        });
    } catch (error) {
      if (!signal.aborted) (options?.onDiagnostic ?? warn)(error as Diagnostic, undefined);
    }
    if (!signal.aborted) this.#onEnd(question.requestState, answer);
  }
}

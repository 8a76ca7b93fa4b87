// Goes on with the model's calls that asked the user something. The page wrote these parts, and only the
// seal in each question, which the core checks, lets its call run.
import type { TextStreamPart, ToolSet } from "ai";
import { isToolPart, originOf, questionOf, type ToolPart } from "../../shared/tool-part.js";
import type { SealedAnswer } from "../../shared/types/elicit.js";
import type { JsonObject } from "../../shared/types/mcp.js";
import type { ServerHost } from "../types.js";
import type { Message } from "./history.js";
import { inPlainWords, outputOf } from "./tools.js";

export type Chunk = TextStreamPart<ToolSet>;
type Hosts = Map<string | undefined, ServerHost>;

const MOST_ANSWERS = 32;

/** A server on an earlier protocol still waits for a question that the user has typed past. */
export function withdrawPassedOver(hosts: Hosts, messages: Message[]): void {
  for (const part of messages.slice(0, -1).flatMap(({ parts }) => parts.filter(isToolPart))) {
    const question = questionOf(part);
    if (question) hosts.get(originOf(part)?.server)?.withdraw(question);
  }
}

async function answered(
  part: ToolPart,
  host: ServerHost,
  answer: SealedAnswer,
  signal: AbortSignal,
  emit: (chunk: Chunk) => void,
) {
  const { tool: name = "", key = "" } = originOf(part) ?? {};
  const call = {
    toolCallId: part.toolCallId,
    toolName: String(part.toolName),
    input: part.input,
    dynamic: true as const,
  };
  // If the turn is stopped now, the part must no longer say that it had no answer.
  emit({ ...call, type: "tool-result", output: { content: [] }, preliminary: true });
  try {
    const outcome = await host.callFromModel(
      { name, arguments: part.input as JsonObject },
      { signal, answer },
    );
    const output = await outputOf(outcome, "metadata", key);
    emit({ ...call, type: "tool-result", output });
    return { ...part, output };
  } catch (thrown) {
    signal.throwIfAborted();
    const error = inPlainWords(thrown);
    emit({ ...call, type: "tool-error", error });
    return { ...part, state: "output-error", output: undefined, errorText: String(error) };
  }
}

/** The messages, once each answer has gone to its call in the last one. */
export async function withAnswers(
  hosts: Hosts,
  messages: Message[],
  answers: SealedAnswer[],
  signal: AbortSignal,
  emit: (chunk: Chunk) => void,
): Promise<Message[]> {
  const last = messages.at(-1);
  if (last?.role !== "assistant") return messages;
  const unused = new Map(answers.slice(0, MOST_ANSWERS).map((answer) => [answer?.requestState, answer]));
  const parts = last.parts.map((part) => {
    if (!isToolPart(part)) return part;
    const [state = "", host] = [questionOf(part)?.requestState, hosts.get(originOf(part)?.server)];
    const answer = state ? unused.get(state) : undefined;
    unused.delete(state);
    return host && answer ? answered(part, host, answer, signal, emit) : part;
  });
  return messages.with(-1, { ...last, parts: (await Promise.all(parts)) as Message["parts"] });
}

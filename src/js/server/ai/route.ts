import * as ai from "ai";
import type { CasementError } from "../../shared/error.js";
import { readBody } from "../body.js";
import { Transfers } from "../transfers.js";
import { aiMessages } from "./messages.js";
import { aiTools, type AiToolsOptions, hostsOf, type Servers } from "./tools.js";
import { checkVersion } from "./version.js";

/** Options for `streamText`. */
export interface AiTurn {
  tools: ai.ToolSet;
  messages: ai.ModelMessage[];
  abortSignal: AbortSignal;
  stopWhen: ai.StopCondition<ai.ToolSet>;
  experimental_toolApprovalSecret: string | undefined;
}

export interface AiRouteOptions extends AiToolsOptions {
  /** The largest request. Default: 32 MiB. */
  bodyBytes?: number;
}

type Reply = Pick<Parameters<typeof ai.toUIMessageStream>[0], "stream">;

const MOST_STEPS = 10;

const refuse = (status: number, text: string): Response =>
  new Response(text, { status, headers: { "x-content-type-options": "nosniff" } });

/** A chat's route. `generate` gives the turn to `streamText`, with a model. */
export function aiRoute(
  servers: Servers,
  generate: (turn: AiTurn) => Reply | Promise<Reply>,
  { bodyBytes = 32 * 2 ** 20, ...options }: AiRouteOptions = {},
): (request: Request) => Promise<Response> {
  checkVersion();
  const hosts = new Map(hostsOf(servers));
  const onError = (error: unknown, key?: string): void => hosts.get(key)?.report(error as CasementError);
  const transfers = new Transfers();
  return async (request) => {
    // Another site can send JSON only after a preflight, which this refuses too.
    if (request.method !== "POST") return refuse(405, "The chat's route takes only POST.");
    if (!/^application\/json\s*(;|$)/i.test(request.headers.get("content-type") ?? "")) {
      return refuse(415, "The request's body must be application/json.");
    }
    const text = await readBody(request, bodyBytes, transfers, request.signal);
    if (typeof text !== "string") return refuse(text.status, text.message);
    let body;
    try {
      body = JSON.parse(text);
    } catch {
      return refuse(400, "The request is not JSON.");
    }
    const tools = await aiTools(servers, { onError, ...options });
    const messages = await aiMessages(body?.messages, { tools, modelContext: body?.modelContext }).catch(
      () => undefined,
    );
    if (!messages) return refuse(400, "The request holds no valid conversation.");
    const { stream } = await generate({
      tools,
      messages,
      abortSignal: request.signal,
      stopWhen: ai.stepCountIs(MOST_STEPS),
      experimental_toolApprovalSecret: options.approvalSecret || undefined,
    });
    return ai.createUIMessageStreamResponse({ stream: ai.toUIMessageStream({ stream }) });
  };
}

import * as ai from "ai";
import { CasementError } from "../../shared/error.js";
import { refusalOf } from "../admission.js";
import { readBody } from "../body.js";
import { Transfers } from "../transfers.js";
import { foldersOf } from "./files.js";
import { hostsOf, type Servers } from "./tools.js";
import { aiTurn, type AiTurnOptions, type Generate } from "./turn.js";
import { checkVersion } from "./version.js";

export interface AiRouteOptions extends Omit<AiTurnOptions, "signal"> {
  /** The largest request. Default: 32 MiB. */
  bodyBytes?: number;
}

const refuse = (status: number, text: string): Response =>
  new Response(text, { status, headers: { "x-content-type-options": "nosniff" } });

/** A chat's route. `generate` gives the turn to `streamText`, with a model. */
export function aiRoute(
  servers: Servers,
  generate: Generate,
  { bodyBytes = 32 * 2 ** 20, ...options }: AiRouteOptions = {},
): (request: Request) => Promise<Response> {
  checkVersion();
  hostsOf(servers);
  foldersOf(options.uploads);
  const transfers = new Transfers();
  return async (request) => {
    const refusal = await refusalOf(request);
    if (refusal) return refuse(refusal.status, refusal.message);
    const text = await readBody(request, bodyBytes, transfers, request.signal);
    if (typeof text !== "string") return refuse(text.status, text.message);
    let body;
    try {
      body = JSON.parse(text);
    } catch {
      return refuse(400, "The request is not JSON.");
    }
    try {
      const { stream } = await aiTurn(servers, body, generate, { ...options, signal: request.signal });
      return ai.createUIMessageStreamResponse({ stream: ai.toUIMessageStream({ stream }) });
    } catch (error) {
      if (!(error instanceof CasementError)) return refuse(400, "The request holds no valid conversation.");
      return refuse(error.code === "limit-exceeded" ? 413 : 400, error.message);
    }
  };
}

import * as ai from "ai";
import { CasementError } from "../../shared/error.js";
import { unknownOptions, warn } from "../../shared/options.js";
import { refusalOf } from "../admission.js";
import { readBody } from "../body.js";
import type { Hosts } from "../hosts.js";
import { Transfers } from "../transfers.js";
import { foldersOf } from "../turn/files.js";
import { hostsOf, type Servers } from "../turn/toolbox.js";
import { aiTurn, type AiTurnOptions, type Generate, TURN_OPTIONS } from "./turn.js";
import { checkVersion } from "./version.js";

export interface AiRouteOptions extends Omit<AiTurnOptions, "signal"> {
  /** The largest request. Default: 32 MiB. */
  bodyBytes?: number;
  /** What the user is told when the turn fails. An error's own message may quote a key. */
  errorText?(error: unknown): string;
}

const STATUS_OF_CODE: Record<string, number> = {
  "invalid-option": 400,
  "client-unauthorized": 401,
  "limit-exceeded": 413,
};

const refuse = (status: number, text: string): Response =>
  new Response(text, { status, headers: { "x-content-type-options": "nosniff" } });

const isForUsers = (servers: Servers | Hosts): servers is Hosts =>
  typeof (servers as Partial<Hosts> | undefined)?.of === "function";

/** A chat's route. `generate` gives the turn to `streamText`, with a model. */
export function aiRoute(
  servers: Servers | Hosts,
  generate: Generate,
  given: AiRouteOptions = {},
): (request: Request) => Promise<Response> {
  checkVersion();
  const { bodyBytes = 32 * 2 ** 20, errorText, tools, uploads, waitMs, resultCharacters, onError } = given;
  const [anyHost] = isForUsers(servers) ? [] : hostsOf(servers).values();
  foldersOf(uploads);
  const known = [...TURN_OPTIONS.filter((name) => name !== "signal"), "bodyBytes", "errorText"] as const;
  for (const unknown of unknownOptions("aiRoute", given, known)) (anyHost?.report ?? warn)(unknown);
  const transfers = new Transfers();

  async function answer(request: Request): Promise<Response> {
    const refusal = await refusalOf(request);
    if (refusal) return refuse(refusal.status, refusal.message);
    const hosts = isForUsers(servers) ? await servers.of(request) : servers;
    const text = await readBody(request, bodyBytes, transfers, request.signal);
    if (typeof text !== "string") return refuse(text.status, text.message);
    let body;
    try {
      body = JSON.parse(text);
    } catch {
      return refuse(400, "The request is not JSON.");
    }
    const options = { tools, uploads, waitMs, resultCharacters, onError, signal: request.signal };
    const turn = await aiTurn(hosts, body, generate, options);
    const stream = ai.toUIMessageStream({
      ...turn,
      redactToolErrors: false,
      ...(errorText && { onError: errorText }),
    });
    return ai.createUIMessageStreamResponse({ stream });
  }

  return async (request) => {
    try {
      return await answer(request);
    } catch (error) {
      if (error instanceof RangeError) return refuse(400, "The request is nested too deeply.");
      const status = error instanceof CasementError ? STATUS_OF_CODE[error.code] : undefined;
      if (status) return refuse(status, (error as CasementError).message);
      if (onError) onError(error, undefined);
      else console.error("Casement: the turn failed.", error);
      return refuse(500, errorText?.(error) ?? "The turn could not start.");
    }
  };
}

import * as ai from "ai";
import { unknownOptions, warn } from "../../shared/options.js";
import type { Hosts } from "../hosts.js";
import { chatRoute, isForUsers, type Route, type RouteOptions } from "../turn/route.js";
import { hostsOf, type Servers } from "../turn/toolbox.js";
import { type AiRequest, aiTurn, type AiTurnOptions, type Generate, TURN_OPTIONS } from "./turn.js";
import { checkVersion } from "./version.js";

export interface AiRouteOptions extends RouteOptions, Pick<AiTurnOptions, "tools"> {}

/** A chat's route. `generate` gives the turn to `streamText`, with a model. */
export function aiRoute(servers: Servers | Hosts, generate: Generate, options: AiRouteOptions = {}): Route {
  checkVersion();
  const { errorText, tools, uploads, waitMs, resultCharacters, onError } = options;
  const [anyHost] = isForUsers(servers) ? [] : hostsOf(servers).values();
  for (const unknown of unknownOptions("aiRoute", options, [...TURN_OPTIONS, "bodyBytes", "errorText"]))
    (anyHost?.report ?? warn)(unknown);
  return chatRoute(servers, options, async (hosts, body, signal) => {
    const turn = await aiTurn(hosts, body as AiRequest, generate, {
      tools,
      uploads,
      waitMs,
      resultCharacters,
      onError,
      signal,
    });
    // A tool's error is in its server's own words, which help the user.
    const stream = ai.toUIMessageStream({
      ...turn,
      redactToolErrors: false,
      ...(errorText && { onError: errorText }),
    });
    return ai.createUIMessageStreamResponse({ stream });
  });
}

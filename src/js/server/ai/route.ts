import * as ai from "ai";
import type { Hosts } from "../hosts.js";
import { chatRoute, type Route, type RouteOptions, toldToUser } from "../turn/route.js";
import { type Servers, STORES_NOTHING } from "../turn/toolbox.js";
import type { Chunk } from "./relay.js";
import { type AiRequest, aiTurn, type AiTurnOptions, type Generate } from "./turn.js";
import { checkVersion } from "./version.js";

export interface AiRouteOptions extends RouteOptions, Pick<AiTurnOptions, "tools"> {}

/** A chat's route. `generate` gives the turn to `streamText`, with a model. */
export function aiRoute(servers: Servers | Hosts, generate: Generate, options: AiRouteOptions = {}): Route {
  checkVersion();
  const { errorText, tools, uploads, waitMs, resultCharacters, onError } = options;
  return chatRoute("aiRoute", servers, options, async (hosts, body, signal) => {
    const turn = await aiTurn(hosts, body as AiRequest, generate, {
      tools,
      uploads,
      waitMs,
      resultCharacters,
      onError,
      signal,
      [STORES_NOTHING]: true,
    });
    // A server's error is in its own words, which help the user. The product's may quote a secret.
    const redacting = new TransformStream<Chunk, Chunk>({
      transform(chunk, onward) {
        const isOwn = chunk.type === "tool-error" && Object.hasOwn(tools ?? {}, chunk.toolName);
        onward.enqueue(isOwn ? { ...chunk, error: toldToUser(chunk.error, options) } : chunk);
      },
    });
    const stream = ai.toUIMessageStream({
      tools: turn.tools,
      stream: turn.stream.pipeThrough(redacting),
      redactToolErrors: false,
      ...(errorText && { onError: errorText }),
    });
    return ai.createUIMessageStreamResponse({ stream });
  });
}

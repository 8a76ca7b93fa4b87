import type { Hosts } from "../hosts.js";
import { outletOf } from "../turn/outlet.js";
import { chatRoute, type Route, type RouteOptions, toldToUser } from "../turn/route.js";
import { type Servers, STORES_NOTHING } from "../turn/toolbox.js";
import type { ChatMessage } from "../turn/types.js";
import { changesOf } from "./chunks.js";
import { type LoopOptions, type LoopTurn, startTurn } from "./index.js";

const HEADERS = {
  "content-type": "text/event-stream",
  "cache-control": "no-cache",
  "x-accel-buffering": "no",
  "x-vercel-ai-ui-message-stream": "v1",
};

/** A chat's route. The page gets each step once the model has ended it, and each call before it runs. */
export function turnRoute(
  servers: Servers | Hosts,
  loop: (turn: LoopTurn, signal: AbortSignal) => Promise<unknown>,
  options: RouteOptions & Pick<LoopOptions, "tools"> = {},
): Route {
  return chatRoute("turnRoute", servers, options, async (hosts, body, requestSignal) => {
    const { readable, writable } = new TextEncoderStream();
    const { signal, write, close } = outletOf(writable, requestSignal);
    function send(chunks: object[]): void {
      for (const chunk of chunks) write(`data: ${JSON.stringify(chunk)}\n\n`);
    }

    const turn = await startTurn(hosts, body, {
      ...options,
      signal,
      [STORES_NOTHING]: true,
      errorText: (error) => toldToUser(error, options),
      onReply: () => send(changes()),
    });
    const changes = changesOf(turn.reply, (body.messages as ChatMessage[]).at(-1)?.role === "user");
    async function run(): Promise<void> {
      send([{ type: "start", messageId: turn.reply.id }]);
      try {
        await loop(turn, signal);
        send([...changes(), { type: "finish" }]);
      } catch (error) {
        if (signal.aborted) return;
        send([...changes(), { type: "error", errorText: toldToUser(error, options) }]);
      }
    }
    run()
      .finally(close)
      .catch(() => {});
    return new Response(readable, { headers: HEADERS });
  });
}

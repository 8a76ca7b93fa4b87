// A stand-in for an OpenAI-compatible provider. It records each request, and answers from a queue.
import { text } from "node:stream/consumers";
import { serve } from "./servers.js";

/**
 * Push `{ tool, input }` to `replies` to have the model call a tool. With none queued, it says "Done."
 * `beside` is a second call in the same step. `after` is a text to wait for. With `stalls`, the reply never gets past the start of its arguments.
 * `before` runs once the request has come.
 */
export async function standInProvider() {
  const [received, replies] = [[], []];
  const server = await serve(async (request, response) => {
    const body = await text(request);
    received.push({ body, ...JSON.parse(body), authorization: request.headers.authorization });
    const {
      tool,
      input = {},
      status,
      stalls,
      beside,
      before,
      id = `call-${received.length}`,
    } = (body.includes(replies[0]?.after ?? "") && replies.shift()) || {};
    await before?.();
    if (status) {
      const error = { message: `Wrong key: ${request.headers.authorization}` };
      return response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ error }));
    }
    const send = (delta, finish_reason) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    const call = {
      index: 0,
      id,
      function: { name: tool, arguments: JSON.stringify(input).slice(0, stalls ? -2 : undefined) },
    };
    send(tool ? { tool_calls: [call] } : { content: "Done." });
    if (beside) {
      const called = { name: beside.tool, arguments: JSON.stringify(beside.input) };
      send({ tool_calls: [{ index: 1, id: `${id}-beside`, function: called }] });
    }
    if (stalls) return;
    send({}, tool ? "tool_calls" : "stop");
    response.end("data: [DONE]\n\n");
  });
  return { ...server, received, replies };
}

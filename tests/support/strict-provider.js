// A stand-in for Anthropic's and OpenAI's endpoints, which refuses what their documents say that they refuse.
import { createHash } from "node:crypto";
import { text } from "node:stream/consumers";
import { serve } from "./servers.js";

/** About 200,000 tokens. */
const MOST_CHARACTERS = 800_000;

const blocksOf = ({ content }) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

/** Either provider's messages, as one list of Anthropic's blocks, each with its role. */
function flattened(messages) {
  return messages.flatMap((message) => {
    const { role, tool_call_id: id, tool_calls: calls = [] } = message;
    if (role === "tool")
      return [{ role: "user", type: "tool_result", tool_use_id: id, content: blocksOf(message) }];
    const made = calls.map(({ id, function: { name, arguments: input } }) => ({
      type: "tool_use",
      id,
      name,
      input: JSON.parse(input),
    }));
    return [...blocksOf(message), ...made].map((block) => ({ role, ...block }));
  });
}

/** Reasoning is bound to the system prompt, the tools and every block before it. */
function signatureAfter({ system, tools }, blocks) {
  const before = blocks.filter(({ type }) => type !== "thinking");
  return createHash("sha256")
    .update(JSON.stringify([system, tools, before]))
    .digest("hex");
}

function faultOf(request, blocks, body) {
  const inner = blocks.flatMap((block) => (block.type === "tool_result" ? blocksOf(block) : [block]));
  // A provider takes back the ids that it has just made, whatever they are.
  const earlier = blocks.slice(
    0,
    blocks.findLastIndex(({ role, type }) => role === "user" && type === "text"),
  );
  const ids = earlier.filter(({ type }) => type === "tool_use").map(({ id }) => id);
  if (body.length > 32e6) return "the request is too large";
  if (request.tools?.length > 128) return "too many tools";
  if (inner.filter(({ type }) => type.startsWith("image")).length > 20) return "too many images";
  if (inner.reduce((sum, { text = "" }) => sum + text.length, 0) > MOST_CHARACTERS)
    return "the prompt is too long";
  if (inner.some(({ type, text }) => type === "text" && !text.trim())) return "blank text";
  if (new Set(ids).size < ids.length) return "an id is used twice";
  if (blocks.at(-1)?.role !== "user") return "the last message is not the user's";
  const open = new Set();
  for (const [at, block] of blocks.entries()) {
    if (block.type === "thinking" && block.signature !== signatureAfter(request, blocks.slice(0, at)))
      return "reasoning is bound to another request";
    if (block.type === "tool_use") open.add(block.id);
    else if (block.type === "tool_result") {
      if (!open.delete(block.tool_use_id)) return "a result with no call";
    } else if (block.role === "user" && open.size > 0) return "a call with no result";
  }
  return open.size > 0 ? "a call with no result" : undefined;
}

function anthropicEvents(message) {
  const deltasOf = ({ type, text, thinking, signature, input }) =>
    ({
      text: [{ type: "text_delta", text }],
      thinking: [
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature },
      ],
      tool_use: [{ type: "input_json_delta", partial_json: JSON.stringify(input) }],
    })[type];
  const emptied = (block) => ({
    ...block,
    ...{ text: { text: "" }, thinking: { thinking: "" }, tool_use: { input: {} } }[block.type],
  });
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...message.content.flatMap((block, index) => [
      { type: "content_block_start", index, content_block: emptied(block) },
      ...deltasOf(block).map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: message.stop_reason }, usage: message.usage },
    { type: "message_stop" },
  ];
}

function asAnthropic(request, blocks, call) {
  const thinking = { type: "thinking", thinking: "Let me see.", signature: signatureAfter(request, blocks) };
  const content = [thinking, call ? { type: "tool_use", ...call } : { type: "text", text: "Done." }];
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: "m",
    type: "message",
    role: "assistant",
    content,
    stop_reason: call ? "tool_use" : "end_turn",
    usage,
  };
  return request.stream ? anthropicEvents(message) : message;
}

function asOpenAi(request, call) {
  const made = call && {
    index: 0,
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: JSON.stringify(call.input) },
  };
  const message = { role: "assistant", ...(made ? { tool_calls: [made] } : { content: "Done." }) };
  const choice = { index: 0, finish_reason: made ? "tool_calls" : "stop" };
  return request.stream
    ? [{ choices: [{ ...choice, delta: message }] }]
    : { choices: [{ ...choice, message }] };
}

/**
 * `decide(request)` gives `{ name, input, id? }` for a call, `{ status }` for a failure, or nothing for
 * "Done." By default it takes from `replies`. `refused` has the reason for each request that was refused.
 */
export async function strictProvider(decide) {
  const [received, refused, replies] = [[], [], []];
  let serial = 0;
  const server = await serve(async (incoming, response, { pathname }) => {
    const body = await text(incoming).catch(() => undefined);
    if (!body) return;
    const request = JSON.parse(body);
    const blocks = flattened(request.messages);
    const toolNames = (request.tools ?? []).map((tool) => tool.function?.name ?? tool.name);
    received.push({ body, blocks, toolNames });
    const fault = faultOf(request, blocks, body);
    if (fault) refused.push(fault);
    const { status, ...call } = fault
      ? { status: 400 }
      : ((decide ? decide(received.at(-1)) : replies.shift()) ?? {});
    const json = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (status)
      return json(status, {
        type: "error",
        error: { type: "invalid_request_error", message: fault ?? "As told." },
      });
    const made = call.name && { name: call.name, input: call.input ?? {}, id: call.id ?? `call_${++serial}` };
    const answer = pathname.endsWith("/messages")
      ? asAnthropic(request, blocks, made)
      : asOpenAi(request, made);
    if (!request.stream) return json(200, answer);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of answer) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  return { ...server, received, refused, replies };
}

// What the real provider packages send, held to the rules that their providers document. Nothing leaves the process.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import * as ai from "ai";
import { aiMessages, aiTools } from "casement/ai";
import { build } from "esbuild";
import { z } from "zod";
import { root } from "../../../scripts/tools.mjs";
import { account, text, tool } from "../../support/account-server.js";
import { asDocumented, chatOn } from "./chat.js";
import { hostOn } from "./setup.js";

const base64 = (start) =>
  Buffer.concat([Buffer.from(start, "latin1"), Buffer.alloc(3000)]).toString("base64");
const png = (side) => base64(`\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0${side}\0\0${side}`);
const PNG = png("\0\x10");
const image = (data, mimeType) => ({ type: "image", data, mimeType });
const ODD_BLOCKS = [
  { type: "text", text: "" },
  { type: "text", text: "Half a pair: \ud83d" },
  { type: "text", text: "A second text" },
  image(PNG, "image/jpeg"),
  image(png("\x7f\0"), "image/png"),
  image(base64("<svg>"), "image/svg+xml"),
  image(base64("<svg>"), "image/png"),
  image(base64("GIF89a"), "image/gif"),
  image(base64("GIF89a"), "image/png"),
  image(base64("II*\0"), "image/png"),
  image(base64("\xff\xd8\xff\xc0\0\x11\x08\0\x64\x23\x28"), "image/jpeg"),
  { type: "audio", data: base64("RIFF"), mimeType: "audio/wav" },
  { type: "resource", resource: { uri: "file:///a.zip", mimeType: "application/zip", blob: base64("PK") } },
];

const union = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("city"), name: z.string() }),
  z.object({ kind: z.literal("point"), at: z.array(z.number()) }),
]);
const SCHEMAS = {
  union: z.toJSONSchema(union),
  all: {
    allOf: [{ $ref: "#/$defs/a" }, { properties: { b: {} }, required: ["b"] }],
    $defs: { a: { properties: { a: {} }, required: ["a"] } },
  },
  loose: {
    properties: {
      $filter: { type: "any", required: true },
      list: { type: "array" },
      lost: { $ref: "#/none" },
    },
    not: {},
  },
  endless: { $ref: "#/$defs/a", $defs: { a: { anyOf: [{ $ref: "#/$defs/a" }] } } },
};

function* nodesOf(value) {
  if (typeof value !== "object" || !value) return;
  yield value;
  for (const member of Object.values(value)) yield* nodesOf(member);
}

const where = (body, isWanted) => [...nodesOf(body)].filter(isWanted);
const options = (fetch) => ({ apiKey: "none", baseURL: "http://127.0.0.1/", fetch });
const chatCompletions = {
  schemas: (body) => body.tools.map((one) => one.function.parameters),
  calls: (body) => body.messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id),
  results: (body) => where(body, (node) => node.role === "tool").map((node) => node.tool_call_id),
  images: 1,
};
const gemini = (name) => ({
  model: (fetch) => createGoogleGenerativeAI(options(fetch))(name),
  schemas: (body) => body.tools[0].functionDeclarations.map((one) => one.parametersJsonSchema),
  calls: (body) => where(body, (node) => node.functionCall).map((node) => node.functionCall.id),
  results: (body) => where(body, (node) => node.functionResponse).map((node) => node.functionResponse.id),
  images: 4,
});
const PROVIDERS = {
  Anthropic: {
    model: (fetch) => createAnthropic(options(fetch))("claude-sonnet-4-5"),
    schemas: (body) => body.tools.map((one) => one.input_schema),
    calls: (body) => where(body, (node) => node.type === "tool_use").map(({ id }) => id),
    results: (body) => where(body, (node) => node.type === "tool_result").map((node) => node.tool_use_id),
    images: 4,
  },
  "OpenAI's Responses": {
    model: (fetch) => createOpenAI(options(fetch))("gpt-5"),
    schemas: (body) => body.tools.map((one) => one.parameters),
    calls: (body) => where(body, (node) => node.type === "function_call").map((node) => node.call_id),
    results: (body) =>
      where(body, (node) => node.type === "function_call_output").map((node) => node.call_id),
    images: 4,
  },
  "OpenAI's Chat Completions": {
    ...chatCompletions,
    model: (fetch) => createOpenAI(options(fetch)).chat("gpt-4o"),
  },
  "an OpenAI-compatible one": {
    ...chatCompletions,
    model: (fetch) => createOpenAICompatible({ name: "any", ...options(fetch) })("any"),
  },
  "Gemini 2.5": gemini("gemini-2.5-flash"),
  "Gemini 3": gemini("gemini-3-pro-preview"),
};

async function oddServer(t) {
  const tools = Object.entries(SCHEMAS).map(([name, inputSchema]) => tool(name, undefined, { inputSchema }));
  const results = { union: { content: ODD_BLOCKS }, all: { content: [image(PNG, "image/png")] } };
  const received = [];
  const client = {
    listTools: async () => ({ tools }),
    readResource() {},
    callTool: async (call) => (received.push(call.arguments), results[call.name] ?? text("")),
  };
  return { ...(await hostOn(t, account(), { client })), received };
}

for (const [name, provider] of Object.entries(PROVIDERS)) {
  test(`odd tools, results and turns make a request by the rules of ${name}`, async (t) => {
    globalThis.AI_SDK_LOG_WARNINGS = false;
    const tools = await aiTools((await oddServer(t)).host);
    const step = (part) => [
      { type: "step-start" },
      { type: "dynamic-tool", toolCallId: "call_0", input: {}, ...part },
    ];
    const ran = async (toolName) => ({
      toolName,
      state: "output-available",
      output: await tools[toolName].execute({}, {}),
    });
    const user = (text) => ({ role: "user", parts: [{ type: "text", text }] });
    const approval = { id: "a", approved: true };
    const conversation = [
      user("One"),
      {
        role: "assistant",
        parts: [
          ...step(await ran("union")),
          ...step(await ran("all")),
          ...step(await ran("loose")),
          ...step({ ...(await ran("union")), toolName: "gone" }),
        ],
      },
      user(" "),
      {
        role: "assistant",
        parts: [
          ...step({ toolName: "all", state: "approval-responded", approval }),
          { type: "text", text: "" },
        ],
      },
      {
        role: "user",
        metadata: { fromWidget: "A widget" },
        parts: ODD_BLOCKS.filter(({ type, data }) => type === "image" && data !== PNG).map(({ data }) => ({
          type: "file",
          mediaType: "image/png",
          url: `data:image/png;base64,${data}`,
        })),
      },
      { role: "assistant", parts: step({ toolName: "all", state: "input-available" }) },
      user("Four"),
    ];
    let sent;
    const fetch = async (_, { body }) => ((sent = body), new Response("{}", { status: 400 }));
    const messages = await aiMessages(conversation, {
      tools,
      modelContext: [{ tool: "union", content: ODD_BLOCKS }],
    });
    await assert.rejects(ai.generateText({ model: provider.model(fetch), tools, messages }), {
      statusCode: 400,
    });
    const body = JSON.parse(sent);

    assert.equal(provider.schemas(body).length, 3);
    for (const schema of provider.schemas(body)) {
      assert.equal(schema.type, "object");
      for (const key of ["oneOf", "anyOf", "allOf", "not", "enum", "$ref"]) assert.ok(!(key in schema), key);
      for (const key of Object.keys(schema.properties)) assert.match(key, /^[\w.-]{1,64}$/);
      const isInvalid = (node) =>
        (node.type === "array" && !node.items) ||
        node.type === "any" ||
        node.required === true ||
        node.$ref === "#/none";
      assert.deepEqual(where(schema, isInvalid), []);
    }
    assert.equal(new Set(provider.calls(body)).size, 6);
    assert.deepEqual(provider.results(body), provider.calls(body));
    assert.deepEqual(
      where(body, (node) => typeof node.text === "string" && !node.text.trim()),
      [],
    );
    assert.deepEqual(
      where(body, (node) => Object.values(node).some((value) => value?.isWellFormed?.() === false)),
      [],
    );
    assert.deepEqual(
      sent.match(/[\w+/]{1000,}=*/g),
      Array(provider.images).fill(PNG),
      "only images that it takes",
    );
    assert.doesNotMatch(sent, /"(image\/(jpeg|gif|svg)|audio\/)/);
    assert.match(sent, /Audio, audio\/wav: not shown/);
  });
}

test("a provider with no images in results gets words for one, in the same turn too", async (t) => {
  const { say, provider, sent } = await chatOn(t, asDocumented((await oddServer(t)).host));
  await say("Draw", { tool: "all" });
  assert.match(provider.received[1].messages.at(-1).content, /Image, image\/png: not shown/);
  assert.ok(!sent().includes(PNG));
});

test("a union is flattened, a renamed argument gets its name back, and an endless schema costs only its tool", async (t) => {
  const { host, received, diagnostics } = await oddServer(t);
  const { say, provider } = await chatOn(t, asDocumented(host));
  await say("Hello");
  const [flat, all, loose] = PROVIDERS["an OpenAI-compatible one"].schemas(provider.received[0]);
  assert.deepEqual(
    [Object.keys(flat.properties), flat.required, all.required],
    [["kind", "name", "at"], ["kind"], ["a", "b"]],
  );
  assert.deepEqual(
    flat.properties.kind.anyOf.map((form) => form.const),
    ["city", "point"],
  );
  await say("Filter", { tool: "loose", input: { [Object.keys(loose.properties)[0]]: "new" } });
  assert.deepEqual(received, [{ $filter: "new" }]);
  assert.match(diagnostics.find(({ code }) => code === "tool-unusable").message, /"endless"/);
});

test("a very long result is cut for the model, which is told so", async (t) => {
  const { echo } = await aiTools((await hostOn(t)).host, { resultCharacters: 3 });
  assert.equal(
    echo.toModelOutput({ output: text("ab😀cd") }).value,
    "ab\ufffd\n[3 more characters: not shown to the model]",
  );
});

test("an older version of the SDK is named at once", async (t) => {
  const outfile = `${root}build/on-ai-6.js`;
  const older = {
    name: "older",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^ai\b/ }, ({ path }) => ({
        path: path.replace("ai", "ai-6"),
        external: true,
      })),
  };
  await build({
    entryPoints: [`${root}dist/ai.js`],
    bundle: true,
    format: "esm",
    outfile,
    plugins: [older],
    logLevel: "error",
  });
  const on6 = await import(pathToFileURL(outfile));
  await assert.rejects(on6.aiTools((await hostOn(t)).host), { code: "ai-version" });
  await assert.rejects(on6.aiMessages([]), { code: "ai-version" });
});

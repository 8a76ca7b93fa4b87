// A chat's route on each loop: the AI SDK, and the guide's samples on the providers' own SDKs.
import { createAnthropic } from "@ai-sdk/anthropic";
import Anthropic from "@anthropic-ai/sdk";
import * as ai from "ai";
import { aiRoute } from "casement/ai";
import OpenAI from "openai";
import { importSample, sampleOf } from "../../support/readme-server.js";

globalThis.AI_SDK_LOG_WARNINGS = false;

/** The sample, with `options` added to its `turnRoute`. */
async function guideLoop(marker, Sdk) {
  const sample = sampleOf("docs/chat.md", marker)
    .replace("model: string", "model, options")
    .replace(/\}\);\s*$/, "}, options);");
  const { routeFor } = await importSample(sample);
  return (hosts, settings, options) =>
    routeFor(hosts, new Sdk({ ...settings, maxRetries: 0 }), "stand-in", options);
}

export const LOOPS = {
  "the AI SDK": (hosts, settings, { tools = {}, ...options }) =>
    aiRoute(
      hosts,
      (turn) =>
        ai.streamText({
          model: createAnthropic(settings)("stand-in"),
          ...turn,
          onError: ({ error }) => options.onError(error),
        }),
      {
        ...options,
        tools: Object.fromEntries(
          Object.entries(tools).map(([name, own]) => [
            name,
            { ...own, inputSchema: ai.jsonSchema(own.inputSchema) },
          ]),
        ),
      },
    ),
  "Anthropic's SDK": await guideLoop("toAnthropic", Anthropic),
  "OpenAI's SDK": await guideLoop("toOpenAi", OpenAI),
};

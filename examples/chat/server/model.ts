import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { LanguageModel } from "ai";
import { scriptedModel } from "./scripted-model.js";

/** The key goes to the provider and nowhere else. The page learns only the model's name. */
export function chooseModel(env: NodeJS.ProcessEnv): { model: LanguageModel; modelName: string | null } {
  const { CHAT_BASE_URL: baseURL, CHAT_MODEL: modelName, CHAT_API_KEY: apiKey } = env;
  if (!baseURL && !modelName && !apiKey) return { model: scriptedModel, modelName: null };
  if (!baseURL || !modelName) throw new Error("Set both CHAT_BASE_URL and CHAT_MODEL, or neither.");
  return { model: createOpenAICompatible({ name: "chat", baseURL, apiKey })(modelName), modelName };
}

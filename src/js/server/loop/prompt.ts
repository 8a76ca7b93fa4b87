// A prepared conversation as the model's messages, for a loop that has no SDK to convert it.
import { shortened } from "../../shared/notices.js";
import { SEALED } from "../../shared/tool-output.js";
import { isToolPart, type ToolPart } from "../../shared/tool-part.js";
import { sortedJson } from "../../shared/sorted-json.js";
import { DENIED } from "../turn/binding.js";
import { stepsOf } from "../turn/history.js";
import { RESULT_CHARACTERS } from "../turn/output.js";
import { outputOfGone, type Toolbox, toolNameOf } from "../turn/toolbox.js";
import type { ChatMessage, ChatPart, Output, PromptMessage, PromptPart } from "../turn/types.js";

function said({ type, text = "", mediaType = "", url = "", providerMetadata }: ChatPart): PromptPart[] {
  if (type === "text") return [{ type, text }];
  if (type === "reasoning")
    return [{ type, text, providerOptions: providerMetadata as PromptPart["providerOptions"] }];
  if (type !== "file") return [];
  if (!url.startsWith("data:")) return [{ type, mediaType, data: { type: "url", url: new URL(url) } }];
  return [{ type, mediaType, data: { type: "data", data: url.slice(url.indexOf(",") + 1) } }];
}

async function outputOf(part: ToolPart, toolbox: Toolbox): Promise<Output> {
  const { state, input, output, errorText = "", approval } = part;
  if (state === "output-error") return { type: "error-text", value: errorText };
  if (state !== "output-available") return { type: "error-text", value: approval?.reason ?? DENIED };
  const name = toolNameOf(part);
  const tool = toolbox.tools.get(name);
  if (tool) return tool.forModel(input, output);
  if (SEALED in Object(output)) return outputOfGone(name, output, toolbox);
  const text = typeof output === "string" ? output : (sortedJson(output) ?? "");
  return {
    type: "text",
    value: shortened(text, toolbox.resultCharacters ?? RESULT_CHARACTERS) || "The tool gave no text.",
  };
}

export async function promptOf(messages: ChatMessage[], toolbox: Toolbox): Promise<PromptMessage[]> {
  const prompt: PromptMessage[] = [];
  for (const { role, parts } of messages) {
    if (role === "user") {
      prompt.push({ role, content: parts.flatMap(said) });
      continue;
    }
    for (const step of stepsOf(parts)) {
      const content = step.flatMap((part): PromptPart[] =>
        isToolPart(part)
          ? [
              {
                type: "tool-call",
                toolCallId: part.toolCallId,
                toolName: toolNameOf(part),
                input: part.input,
              },
            ]
          : said(part).filter(({ type }) => type !== "file"),
      );
      const results = step.filter(isToolPart).map(async (part): Promise<PromptPart> => {
        const output = await outputOf(part, toolbox);
        return { type: "tool-result", toolCallId: part.toolCallId, toolName: toolNameOf(part), output };
      });
      prompt.push({ role: "assistant", content }, { role: "tool", content: await Promise.all(results) });
    }
  }
  return prompt.filter(({ content }) => content.length > 0);
}

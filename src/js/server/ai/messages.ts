import * as ai from "ai";
import { warn } from "../../shared/options.js";
import { SEALED } from "../../shared/tool-output.js";
import { isToolPart } from "../../shared/tool-part.js";
import type { ModelContextUpdate } from "../../shared/types/widget.js";
import { DENIED } from "../turn/binding.js";
import { RequestBudget } from "../turn/budget.js";
import { noteFor } from "../turn/context.js";
import { Files } from "../turn/files.js";
import { withinBudget } from "../turn/fit.js";
import { closeWhatWasLeft, failAsAllowed } from "../turn/left.js";
import { prepared } from "../turn/prepare.js";
import { rebuilt } from "../turn/rebuild.js";
import { outputOfGone, toolNameOf } from "../turn/toolbox.js";
import { checkContext } from "../turn/turn.js";
import type { ChatMessage, ChatPart, PromptMessage } from "../turn/types.js";
import { type BoxedTools, TOOLBOX } from "./tools.js";
import { checkVersion } from "./version.js";

type Conversion = NonNullable<Parameters<typeof ai.convertToModelMessages>[1]>;
export type Message = Omit<ai.UIMessage, "id">;

export interface AiMessagesOptions extends Pick<Conversion, "convertDataPart"> {
  tools?: ai.ToolSet;
  /** What `host.modelContext()` gave in the page. */
  modelContext?: (ModelContextUpdate & { tool?: string; key?: string })[];
  /** The addresses under which your users' files lie. Any other file must be a `data:` URL. */
  uploads?: string[];
}

/** The turn's rules read only the parts that they know, and leave the SDK's others as they are. */
export const asPrompt = (messages: ai.ModelMessage[]): PromptMessage[] =>
  messages.map((message) =>
    typeof message.content === "string"
      ? { ...message, content: [{ type: "text", text: message.content }] }
      : message,
  ) as PromptMessage[];
export const fromPrompt = (messages: PromptMessage[]): ai.ModelMessage[] => messages as ai.ModelMessage[];

/** The SDK gives a denial one form in the request that brings it, and another later. A request must extend the last. */
export function withDenialsAsLater(messages: ai.ModelMessage[]): ai.ModelMessage[] {
  const asLater = (part: ai.ToolContent[number]): ai.ToolContent[number] =>
    part.type === "tool-result" && part.output.type === "execution-denied"
      ? { ...part, output: { type: "error-text", value: part.output.reason ?? DENIED } }
      : part;
  return messages.map((message) =>
    message.role === "tool" ? { ...message, content: message.content.map(asLater) } : message,
  );
}

/** `messages` have been prepared. */
export function converted(
  messages: ChatMessage[],
  { tools, convertDataPart }: { tools?: BoxedTools } & Pick<Conversion, "convertDataPart">,
): Promise<ai.ModelMessage[]> {
  // Without a stand-in for a tool that has gone, the SDK would send its whole output.
  const isHidden = (part: ChatPart): boolean =>
    SEALED in Object(part.output) || (!!tools && part.type !== "dynamic-tool");
  const gone = messages
    .flatMap(({ parts }) => parts.filter(isToolPart).filter(isHidden))
    .map(toolNameOf)
    .map((name) => [
      name,
      {
        inputSchema: ai.jsonSchema({}),
        toModelOutput: ({ output }: { output: unknown }) => outputOfGone(name, output, tools?.[TOOLBOX]),
      },
    ]);
  return ai.convertToModelMessages(messages as Message[], {
    convertDataPart,
    tools: { ...Object.fromEntries(gone), ...tools },
  });
}

/** The messages of `useChat` as the model's. It settles calls that were stopped, and adds widgets' context. */
export async function aiMessages(
  messages: Message[],
  { uploads, modelContext, ...options }: AiMessagesOptions = {},
): Promise<ai.ModelMessage[]> {
  checkVersion();
  checkContext(modelContext);
  const { tools } = options;
  const toolbox = (tools as BoxedTools | undefined)?.[TOOLBOX];
  const [files, budget] = [new Files(uploads), new RequestBudget()];
  const conversation = rebuilt(messages, files, budget);
  if (files.problem) warn(files.problem);
  const overtaken = toolbox && (await closeWhatWasLeft(conversation, toolbox));
  if (overtaken) await Promise.all(overtaken.deniedTooLate.map((part) => failAsAllowed(part, toolbox)));
  // With no stream to put it in, the note is made anew each time, for the user's last message.
  const at = conversation.findLastIndex(({ role }) => role === "user") + 1;
  const note = noteFor(conversation, modelContext, toolbox, budget, overtaken?.remarks);
  if (note) conversation.splice(at, 0, { role: "assistant", parts: [note] });
  const history = await prepared(conversation, toolbox, (name) => !tools || Object.hasOwn(tools, name));
  return fromPrompt(withinBudget(asPrompt(await converted(history, options)), toolbox?.resultCharacters));
}

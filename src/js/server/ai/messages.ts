import * as ai from "ai";
import { CasementError } from "../../shared/error.js";
import { quotedMessage } from "../../shared/notices.js";
import { warn } from "../../shared/options.js";
import { SEALED, type ToolOutput, withoutSealed } from "../../shared/tool-output.js";
import { widgetPrefixOf, isToolPart, type ToolPart, widgetKeyOf } from "../../shared/tool-part.js";
import type { ModelContextUpdate } from "../../shared/types/widget.js";
import { widgetMessageOf } from "../../shared/widget-message.js";
import { RequestBudget } from "./budget.js";
import { contextPieces } from "./context.js";
import { Files } from "./files.js";
import { type Message, settled } from "./history.js";
import { isText, type Piece, toModelOutput, toPieces } from "./output.js";
import { rebuilt } from "./rebuild.js";
import { FRESH, type NotedTools, NOTES } from "./tools.js";
import { checkVersion } from "./version.js";

type Conversion = NonNullable<Parameters<typeof ai.convertToModelMessages>[1]>;

export interface AiMessagesOptions extends Pick<Conversion, "convertDataPart"> {
  tools?: ai.ToolSet;
  /** What `host.modelContext()` gave in the page. */
  modelContext?: (ModelContextUpdate & { tool?: string; key?: string })[];
  /** The addresses under which your users' files lie. Any other file must be a `data:` URL. */
  uploads?: string[];
}

const toolPartsOf = (messages: Message[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter(isToolPart));

/** The history says what the model read or changed in a widget, which a reload may have undone. */
function notesOf(tools: NotedTools | undefined, parts: ToolPart[]): string[] {
  const used = new Set(
    parts.flatMap((part) => (part.state === "output-available" && widgetPrefixOf(part.toolName)) || []),
  );
  const restarted = [...used]
    .filter((prefix) => tools?.[FRESH]?.has(prefix))
    .map(
      (prefix) =>
        `The widget whose tools start with ${prefix} has started anew since your earlier calls, and may have lost what was changed in it. Read its state before you rely on those calls or on its reports.`,
    );
  return [...(tools?.[NOTES] ?? []), ...restarted];
}

type Part = Message["parts"][number];

/** A widget's words are quoted, and its files are held to the same rules as a tool's. */
function withNotice(message: Message): Message {
  const sent = widgetMessageOf<Part>(message);
  if (!sent) return message;
  const pieces = toPieces(
    sent.parts.flatMap((part): object[] => {
      if (part.type === "file") return [{ type: "image", data: part.url, mimeType: part.mediaType }];
      return part.type === "text" ? [part] : [];
    }),
  );
  const texts = pieces.filter(isText).map(({ text }) => text);
  const files = pieces.flatMap((piece): Part[] =>
    isText(piece)
      ? []
      : [
          {
            type: "file",
            mediaType: piece.mediaType,
            url: `data:${piece.mediaType};base64,${piece.data.data}`,
          },
        ],
  );
  return { ...message, parts: [{ type: "text", text: quotedMessage(texts, sent.name) }, ...files] };
}

/** Stands for a tool that has gone. Without it the SDK would send a whole output, ciphertext and images too. */
const GONE: ai.ToolSet[string] = {
  inputSchema: ai.jsonSchema({}),
  toModelOutput: ({ output }: { output?: ToolOutput }) =>
    output?.[SEALED]
      ? toModelOutput(withoutSealed(output))
      : { type: "text" as const, value: "The tool is no longer available." },
};

/** The messages of `useChat` as the model's. It settles calls that were stopped, and adds widgets' context. */
export async function aiMessages(
  messages: Message[],
  { uploads, ...options }: AiMessagesOptions = {},
): Promise<ai.ModelMessage[]> {
  checkVersion();
  const [files, budget] = [new Files(uploads), new RequestBudget()];
  const conversation = rebuilt(messages, files, budget);
  if (files.problem) warn(files.problem);
  return modelMessages(conversation, options, budget);
}

/** `messages` have been rebuilt. */
export async function modelMessages(
  messages: Message[],
  { modelContext, tools, convertDataPart }: Omit<AiMessagesOptions, "uploads">,
  budget: RequestBudget,
): Promise<ai.ModelMessage[]> {
  if (!Array.isArray(modelContext ?? [])) {
    throw new CasementError(
      "invalid-option",
      "modelContext must be a list.",
      "Pass what host.modelContext() gives.",
    );
  }
  // A key has the call's id in it, so it is read before ids are made unique.
  const keyed = messages.map((message) => ({
    ...message,
    parts: message.parts.map((part) => (isToolPart(part) ? { ...part, widgetKey: widgetKeyOf(part) } : part)),
  }));
  const history = settled(keyed, (name) => !tools || Object.hasOwn(tools, name));
  const parts = toolPartsOf(history);
  const sealed = parts.filter(({ output }) => (output as ToolOutput | undefined)?.[SEALED]);
  const gone = Object.fromEntries(
    sealed.map((part) => [part.toolName ?? part.type.slice("tool-".length), GONE]),
  );
  const converted = await ai.convertToModelMessages(history.map(withNotice), {
    convertDataPart,
    tools: { ...gone, ...tools },
  });

  const calls = new Map(
    parts.flatMap((part) => [
      [part.toolCallId, part],
      [Reflect.get(part, "widgetKey"), part],
    ]),
  );
  const notes = notesOf(tools, parts).map((note): Piece => ({
    type: "text",
    text: `[${note}]\n`,
  }));
  const last = converted.findLast((message) => message.role === "user");
  const context = contextPieces(modelContext, calls, budget);
  if (last && Array.isArray(last.content)) last.content = [...notes, ...context, ...last.content];
  return converted;
}

// From a conversation that has been rebuilt to the one that is converted for the model.
import { quotedMessage } from "../../shared/notices.js";
import { isToolPart, originOf, type ToolPart, widgetKeyOf } from "../../shared/tool-part.js";
import { widgetMessageOf } from "../../shared/widget-message.js";
import { insideOf } from "../inside.js";
import { filePartOf, withNotesInWords } from "./context.js";
import { lastCallsOf, settled } from "./history.js";
import { isText, toPieces } from "./output.js";
import { UNVERIFIED } from "./seal.js";
import { recordIdOf } from "./server-tool.js";
import { type Toolbox, toolNameOf } from "./toolbox.js";
import type { ChatMessage, ChatPart } from "./types.js";

/** How many calls of one request the store is asked about, for each purpose. */
export const MOST_LOOKUPS = 128;

const callsIn = (messages: ChatMessage[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter(isToolPart));
export const recordIdOfPart = (part: ToolPart): Promise<string> =>
  recordIdOf(part.toolCallId, originOf(part)?.step);

/** A call can start in the moment between Stop and the server hearing of it. Only the ledger knows. */
async function startedUnseen(messages: ChatMessage[], toolbox: Toolbox | undefined): Promise<Set<unknown>> {
  const unfinished = callsIn(messages).filter(({ state }) => state === "input-streaming");
  const keys = unfinished.slice(-MOST_LOOKUPS).map(async (part) => {
    const host = toolbox?.hostOf(part);
    const fate =
      host &&
      (await insideOf(host)
        .ledger.fate(await recordIdOfPart(part))
        .catch(() => undefined));
    return fate && fate !== "waiting" && fate !== "never-ran" ? [widgetKeyOf(part)] : [];
  });
  return new Set((await Promise.all(keys)).flat());
}

/** An error's text and a denial's reason stand where a result would, and the page can write both. */
async function checked(part: ChatPart & ToolPart, toolbox: Toolbox | undefined): Promise<ChatPart> {
  const tool = toolbox?.serverToolOf(part);
  const { state, input, errorText = "", approval } = part;
  if (!tool) return part;
  if (state === "output-error" && !(await tool.gaveError(input, errorText, originOf(part)?.signature)))
    return { ...part, errorText: `${UNVERIFIED}\n${errorText}` };
  if (approval?.approved === false && approval.reason && !approval.isAutomatic)
    return {
      ...part,
      approval: {
        ...approval,
        reason: `The user denied the call, and said: ${JSON.stringify(approval.reason)}`,
      },
    };
  if (state !== "approval-responded") return part;
  // This is how the step reaches the tool's `execute`. No provider reads it.
  return {
    ...part,
    callProviderMetadata: { ...part.callProviderMetadata, casement: { step: String(originOf(part)?.step) } },
  };
}

/** A widget's words are quoted, and its files are held to the same rules as a tool's. */
function withNotice(message: ChatMessage): ChatMessage {
  const sent = widgetMessageOf(message);
  if (!sent) return message;
  const pieces = toPieces(
    sent.parts.flatMap((part): object[] => {
      if (part.type === "file") return [{ type: "image", data: part.url, mimeType: part.mediaType }];
      return part.type === "text" ? [part] : [];
    }),
  );
  const texts = pieces.filter(isText).map(({ text }) => text);
  const files = pieces.flatMap((piece) => (isText(piece) ? [] : [filePartOf(piece)]));
  return { ...message, parts: [{ type: "text", text: quotedMessage(texts, sent.name) }, ...files] };
}

export async function prepared(
  messages: ChatMessage[],
  toolbox: Toolbox | undefined,
  hasTool: (name: string) => boolean,
): Promise<ChatMessage[]> {
  const started = await startedUnseen(messages, toolbox);
  const keyed: ChatMessage[] = [];
  for (const message of messages) {
    const parts: (ChatPart & { widgetKey?: string })[] = [];
    for (const part of message.parts)
      parts.push(
        isToolPart(part) ? { ...(await checked(part, toolbox)), widgetKey: widgetKeyOf(part) } : part,
      );
    keyed.push({ ...message, parts });
  }
  const history = settled(keyed, { hasTool, hasStarted: (part) => started.has(widgetKeyOf(part)) });
  return withNotesInWords(history.map(withNotice), (part) => Reflect.get(part, "widgetKey"));
}

/** The approved calls of the last step whose tools have gone. The page must hear that they are over. */
export const approvedInVain = (messages: ChatMessage[], hasTool: (name: string) => boolean): ToolPart[] =>
  lastCallsOf(messages).filter(
    (part) => part.state === "approval-responded" && part.approval?.approved && !hasTool(toolNameOf(part)),
  );

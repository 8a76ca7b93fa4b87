// What the model is told beside the user's words: widgets' context, and notes about tools.
//
// A request must extend the one before it, so this is not written anew each time. What has changed goes
// into a part at the start of the reply, which is stored with the conversation, and so stays where it was.
import { CONTEXT_NOTICE, quotedContext, shortened, wellFormed } from "../../shared/notices.js";
import { isToolPart, type ToolPart, widgetKeyOf, widgetPrefixOf } from "../../shared/tool-part.js";
import { sortedJson } from "../../shared/sorted-json.js";
import type { RequestBudget } from "./budget.js";
import { isText, toPieces } from "./output.js";
import type { Toolbox } from "./toolbox.js";
import type { ChatMessage, ChatPart, Image } from "./types.js";

export const NOTE_KIND = "casement.note";

/** What one widget reports. With neither member, it no longer reports anything. */
interface Report {
  key?: string;
  tool?: string;
  content?: ({ type: "text"; text: string } | { type: "image"; mimeType: string; data: string })[];
  structuredContent?: unknown;
}

interface Note {
  version: 1;
  remarks: string[];
  reports: Report[];
}

const ORDER_NOTICE =
  "A widget's report replaces its earlier ones, and one that is marked as closed no longer holds. " +
  "Of one tool's widgets, a later one is newer.";
const MOST_QUOTED_ARGUMENTS = 500;
const MOST_REMARKS = 50;
/** Of the text of one report, of all current ones, and of those that later ones have replaced. */
const MOST_OF_ONE = 100_000;
const MOST_OF_CURRENT = 300_000;
const MOST_OF_REPLACED = 100_000;
/** How `widgetKeyOf` ends. Any other key is the product's own. */
const KEY_OF_CALL = /:[0-9a-f]{12}$/;

const textOf = (value: unknown): string | undefined =>
  typeof value === "string" ? wellFormed(value.slice(0, 300)) : undefined;
const widgetOf = ({ key, tool }: Report): string => JSON.stringify([key, tool]);
const isClosed = ({ content, structuredContent }: Report): boolean =>
  !content && structuredContent === undefined;
const sizeOf = (report: Report): number =>
  JSON.stringify({ ...report, content: report.content?.filter(({ type }) => type === "text") }).length;

/** A report that has been read once reads the same again. */
function readReport(given: unknown, budget: RequestBudget): Report {
  const { key, tool, content, structuredContent } = Object(given);
  const pieces = toPieces(budget.itemsOf(content)).map((piece) =>
    isText(piece)
      ? { type: piece.type, text: wellFormed(piece.text) }
      : { type: "image" as const, mimeType: piece.mediaType, data: piece.data.data },
  );
  // A database may give an object's members back in another order.
  const data = structuredContent == null ? undefined : JSON.parse(sortedJson(structuredContent));
  const report = {
    key: textOf(key),
    tool: textOf(tool),
    content: pieces.length > 0 ? pieces : undefined,
    structuredContent: data,
  };
  if (sizeOf(report) <= MOST_OF_ONE) return report;
  const whole = JSON.stringify([pieces.flatMap((piece) => ("text" in piece ? piece.text : [])), data]);
  // Escaping can double it.
  return {
    ...report,
    content: [{ type: "text", text: shortened(whole, 0.45 * MOST_OF_ONE) }],
    structuredContent: undefined,
  };
}

const partOf = (note: Note): ChatPart => ({
  type: "custom",
  kind: NOTE_KIND,
  providerMetadata: { casement: note },
});
const noteIn = (part: ChatPart): Note[] =>
  part.kind === NOTE_KIND ? [(part.providerMetadata as { casement: Note }).casement] : [];
const callsIn = (messages: ChatMessage[]): ToolPart[] =>
  messages.flatMap(({ parts }) => parts.filter(isToolPart));

/** A stored note comes back from the page, like everything else. */
export function rebuiltNote(metadata: unknown, budget: RequestBudget): ChatPart {
  const { remarks, reports } = Object(Object(metadata).casement);
  return partOf({
    version: 1,
    remarks: budget
      .itemsOf(remarks)
      .slice(0, MOST_REMARKS)
      .flatMap((remark) => textOf(remark) ?? []),
    reports: budget.itemsOf(reports).map((report) => readReport(report, budget)),
  });
}

/** The newest that fit, of calls that are still in the conversation. */
function currentReports(given: unknown[], calls: ToolPart[], budget: RequestBudget): Map<string, Report> {
  const keys = new Set(calls.map(widgetKeyOf));
  const newestFirst = new Map<string, Report>();
  let room = MOST_OF_CURRENT;
  for (const entry of given.toReversed()) {
    const report = readReport(entry, budget);
    const isDiscarded = KEY_OF_CALL.test(report.key ?? "") && !keys.has(report.key ?? "");
    if (isClosed(report) || isDiscarded) continue;
    // Widgets with no key cannot be told apart, so each gets one.
    if (!report.key && newestFirst.has(widgetOf(report))) report.key = String(newestFirst.size);
    if (newestFirst.has(widgetOf(report))) continue;
    if ((room -= sizeOf(report)) < 0) break;
    newestFirst.set(widgetOf(report), report);
  }
  return new Map([...newestFirst].toReversed());
}

/** The history says what the model read or changed in a widget, which a reload may have undone. */
function remarksOf(toolbox: Toolbox | undefined, calls: ToolPart[]): string[] {
  const used = new Set(
    calls.flatMap((part) => (part.state === "output-available" && widgetPrefixOf(part.toolName)) || []),
  );
  const restarted = [...used]
    .filter((prefix) => toolbox?.fresh.has(prefix))
    .map(
      (prefix) =>
        `The widget whose tools start with ${prefix} has started anew since your earlier calls, and may have lost what was changed in it. Read its state before you rely on those calls or on its reports.`,
    );
  return [...(toolbox?.notes ?? []), ...restarted];
}

export const remarksIn = (part: ChatPart): string[] => noteIn(part).flatMap(({ remarks }) => remarks);

/** The part that says what the conversation does not yet. Nothing, if it is up to date. */
export function noteFor(
  messages: ChatMessage[],
  modelContext: unknown,
  toolbox: Toolbox | undefined,
  budget: RequestBudget,
  firstRemarks: string[] = [],
): ChatPart | undefined {
  const calls = callsIn(messages);
  const notes = messages.flatMap(({ parts }) => parts.flatMap(noteIn));
  const told = new Map(notes.flatMap(({ reports }) => reports.map((report) => [widgetOf(report), report])));
  const current = currentReports(budget.itemsOf(modelContext), calls, budget);
  const closed = [...told].filter(([widget, report]) => !isClosed(report) && !current.has(widget));
  const changed = [...current].filter(
    ([widget, report]) => sortedJson(report) !== sortedJson(told.get(widget)),
  );
  const reports = [
    ...closed.map(([, { key, tool }]) => ({ key, tool })),
    ...changed.map(([, report]) => report),
  ];
  const remarks = [...firstRemarks, ...remarksOf(toolbox, calls)]
    .slice(0, MOST_REMARKS)
    .flatMap((remark) => textOf(remark) ?? []);
  return reports.length + remarks.length > 0 ? partOf({ version: 1, remarks, reports }) : undefined;
}

/** Those that later ones have replaced go all at once, when they have piled up, so that this is rare. */
function outdatedIn(notes: Note[]): Set<Report> {
  const [latest, outdated] = [new Map<string, Report>(), new Set<Report>()];
  let replaced: Report[] = [];
  let size = 0;
  for (const report of notes.flatMap(({ reports }) => reports)) {
    const earlier = latest.get(widgetOf(report));
    latest.set(widgetOf(report), report);
    if (!earlier) continue;
    replaced.push(earlier);
    if ((size += sizeOf(earlier)) <= MOST_OF_REPLACED) continue;
    for (const old of replaced) outdated.add(old);
    replaced = [];
    size = 0;
  }
  return outdated;
}

export const filePartOf = ({ mediaType, data }: Image): ChatPart => ({
  type: "file",
  mediaType,
  url: `data:${mediaType};base64,${data.data}`,
});

/**
 * Moves each note into the user's message before it, as words. `keys` holds the key of each call's
 * widget, since a key has the call's id in it, and ids have been made unique since.
 */
export function withNotesInWords(messages: ChatMessage[], keyOf: (part: ToolPart) => unknown): ChatMessage[] {
  const outdated = outdatedIn(messages.flatMap(({ parts }) => parts.flatMap(noteIn)));
  const calls = new Map<unknown, ToolPart>();
  const described = new Set<ToolPart>();

  /** Not every provider shows its model a call's id, so short arguments are quoted too, once. */
  function describe(call: ToolPart | undefined): object | undefined {
    if (!call) return undefined;
    const json = described.has(call) ? undefined : sortedJson(call.input);
    described.add(call);
    const isShort = json !== undefined && json.length <= MOST_QUOTED_ARGUMENTS;
    return { id: call.toolCallId.slice(0, 64), arguments: isShort ? JSON.parse(json) : undefined };
  }

  /** The notice covers the JSON and any files after it. */
  function wordsOf({ remarks, reports: all }: Note): ChatPart[] {
    const reports = all.filter((report) => !outdated.has(report));
    const quoted = reports.map((report) => ({
      tool: report.tool,
      call: describe(calls.get(report.key)),
      text: report.content?.map((piece) => (piece.type === "text" ? piece.text : "(attached file)")),
      data: report.structuredContent,
      closed: isClosed(report) || undefined,
    }));
    const files = toPieces(
      reports.flatMap(({ content = [] }) => content.filter(({ type }) => type === "image")),
    );
    const texts = remarks.map((remark) => `[${remark}]\n`);
    if (reports.length > 0) texts.push(`${CONTEXT_NOTICE} ${ORDER_NOTICE}\n${quotedContext(quoted)}\n`);
    return [
      ...texts.map((text) => ({ type: "text", text })),
      ...files.map((file) => (isText(file) ? file : filePartOf(file))),
    ];
  }

  const moved: ChatMessage[] = [];
  for (const message of messages) {
    const [note] = message.parts.flatMap(noteIn);
    const before = moved.at(-1);
    if (note && before?.role === "user") before.parts = [...wordsOf(note), ...before.parts];
    for (const call of message.parts.filter(isToolPart))
      calls.set(call.toolCallId, call).set(keyOf(call), call);
    moved.push({ ...message, parts: message.parts.filter(({ kind }) => kind !== NOTE_KIND) });
  }
  return moved;
}

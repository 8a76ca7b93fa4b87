// A widget's message among the AI SDK's UI messages. Its first text part says whose it is, so the mark
// outlasts a store that drops `metadata`, and a page that shows only text parts still shows it.
import { shortened, wellFormed } from "./notices.js";
import type { ContentBlock } from "./types/mcp.js";
import type { WidgetMessage } from "./types/widget.js";

type Part = { type: "text"; text: string } | { type: "file"; mediaType: string; url: string };
type Message = { role: "user"; parts: Part[]; metadata: { fromWidget: string } };

/** The default of `limits.modelContextBytes`, past which a host refuses a message. */
const MOST_CHARACTERS = 2 ** 20;
const MARK = /^\s*Sent by the widget “([^”\n]*)”:\s*/;

const fitName = (name: unknown): string => wellFormed(String(name).slice(0, 200)).replace(/[”\s]+/g, " ");

const isImage = ({ type, mimeType }: ContentBlock): boolean =>
  type === "image" && /^image\/(png|jpeg|webp)$/.test(String(mimeType));

const textOf = ({ type, text, resource, uri }: ContentBlock): string =>
  text ?? `[${type}] ${Object(resource).text ?? uri ?? ""}`;

export function toUiMessage({ content }: WidgetMessage, name: string): Message {
  const text = content.filter((block) => !isImage(block)).map(textOf);
  const images = content.filter(isImage).map(({ mimeType, data }): Part => {
    return { type: "file", mediaType: String(mimeType), url: `data:${mimeType};base64,${data}` };
  });
  const parts: Part[] = [{ type: "text", text: `Sent by the widget “${fitName(name)}”: ` }];
  if (text.length > 0) parts.push({ type: "text", text: shortened(text.join("\n"), MOST_CHARACTERS) });
  return { role: "user", parts: [...parts, ...images], metadata: { fromWidget: fitName(name) } };
}

/** If a widget sent this message: its name, and the parts without the words that say so. */
export function widgetMessageOf<Own extends { type: string; text?: string }>(message: {
  role: string;
  parts: Own[];
  metadata?: unknown;
}): { name: string; parts: Own[] } | undefined {
  if (message.role !== "user") return undefined;
  const first = message.parts.find(({ type }) => type === "text");
  const [mark, name = ""] = MARK.exec(first?.text ?? "") ?? [];
  if (first && mark) {
    const text = first.text?.slice(mark.length);
    const rest = text ? [{ ...first, text }] : [];
    return { name, parts: message.parts.flatMap((part) => (part === first ? rest : [part])) };
  }
  const { fromWidget } = Object(message.metadata);
  return fromWidget ? { name: fitName(fromWidget), parts: message.parts } : undefined;
}

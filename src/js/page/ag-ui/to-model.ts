import { CONTEXT_NOTICE, MESSAGE_NOTICE, quotedContext } from "../../shared/notices.js";
import type { ContentBlock } from "../../shared/types/mcp.js";
import type { ModelContextUpdate, WidgetMessage } from "../../shared/types/widget.js";

/** What one widget has told the model. Store a list of these with the conversation. */
export interface WidgetContext extends ModelContextUpdate {
  version: 1;
  key: string;
  server: string;
  tool?: string;
}

const textsOf = (content: ContentBlock[] = []): string[] =>
  content.flatMap((block) => (block.type === "text" ? [String(block.text)] : []));

/** The `context` of an AG-UI run. It holds text and structured content, marked as a third party's. */
export function agUiContext(entries: readonly WidgetContext[]): { description: string; value: string }[] {
  const reports = entries.map(({ server, tool, content, structuredContent }) => ({
    server,
    tool,
    text: textsOf(content),
    data: structuredContent,
  }));
  return reports.length > 0 ? [{ description: CONTEXT_NOTICE, value: quotedContext(reports) }] : [];
}

/** The text of a user message for what a widget sent to `onMessage`. It says who wrote it. */
export const messageText = ({ content }: WidgetMessage): string =>
  [MESSAGE_NOTICE, ...textsOf(content)].join("\n");

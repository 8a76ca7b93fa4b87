import { CONTEXT_NOTICE, quotedContext, textsOf } from "../../shared/notices.js";
import type { ModelContextUpdate } from "../../shared/types/widget.js";

/** What one widget has told the model. Store a list of these with the conversation. */
export interface WidgetContext extends ModelContextUpdate {
  version: 1;
  key: string;
  server: string;
  tool?: string;
}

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

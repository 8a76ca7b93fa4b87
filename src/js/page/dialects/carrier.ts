// A widget in a dialect travels inside a small MCP App, which translates for it in its own frame.
import { decodeBlob } from "../../shared/bytes.js";
import type { JsonObject, ResourceContent } from "../../shared/types/mcp.js";

const APP_MIME_TYPE = "text/html;profile=mcp-app";

export const isApp = ({ mimeType }: ResourceContent): boolean =>
  /;\s*profile\s*=\s*"?mcp-app/i.test(String(mimeType));

/** The MIME type without its parameters. An MCP App has none here. */
export function kindOf(content: ResourceContent): string | undefined {
  const { mimeType } = content;
  if (typeof mimeType !== "string" || isApp(content)) return undefined;
  return mimeType.replace(/;.*/s, "").trim().toLowerCase();
}

const CARRIER_START = '<script type="application/json">';

/** Whether a dialect has translated it already, here or in a server host. */
export const isCarried = (html: string): boolean =>
  html.startsWith(CARRIER_START) && /"casement-(openai|mcp-ui)"/.test(html);

/** Nothing for content that is empty or not UTF-8. */
export function textOf({ text, blob }: ResourceContent): string | undefined {
  try {
    const decoded = typeof text === "string" ? text : decodeBlob(blob ?? "");
    return decoded.trim() ? decoded : undefined;
  } catch {
    return undefined;
  }
}

/** For content that cannot be read: as an MCP App, it gets the host's own error for that. */
export const unchanged = (content: ResourceContent): ResourceContent => ({
  ...content,
  mimeType: APP_MIME_TYPE,
});

/** `content` as an MCP App that runs `script`, which finds `data` beside it. Its own `ui` members win. */
export function carry(
  content: ResourceContent,
  script: string,
  data: unknown,
  ui: JsonObject,
): ResourceContent {
  // Only these could end the element, or keep it from ending.
  const json = JSON.stringify(data).replace(/<(?=\/script|!--)/gi, "\\u003c");
  return {
    uri: content.uri,
    mimeType: APP_MIME_TYPE,
    text: `${CARRIER_START}${json}</script><script>${script}</script>`,
    _meta: { ...content._meta, ui: { ...ui, ...(content._meta?.ui as JsonObject | undefined) } },
  };
}

import { posix } from "node:path";
import { Client } from "@modelcontextprotocol/client";

/** The PDF viewer shows a file's address unless its result has a title, which its own server leaves out. */
export class PdfClient extends Client {
  override async callTool(...call: Parameters<Client["callTool"]>): ReturnType<Client["callTool"]> {
    const result = await super.callTool(...call);
    if (call[0].name !== "display_pdf" || !result.structuredContent) return result;
    const opened = result.structuredContent as { url: string };
    const title = posix.basename(opened.url.replaceAll("\\", "/"));
    return { ...result, structuredContent: { title, ...opened } };
  }
}

// Threat: a file's address makes the server or the provider fetch it, and some providers read a
// file's data as the id of a stored file. So a file is plain base64, or lies where the product's uploads do.
import { CasementError } from "../../shared/error.js";
import { wellFormed } from "../../shared/notices.js";
import type { JsonObject } from "../../shared/types/mcp.js";

const MOST_ADDRESSES = 100;
const MEDIA_TYPE = /^[\w.+-]{1,64}\/[\w.+*-]{1,128}(?=;|$)/;
const DATA_HEAD = /^data:[^,]{0,300};base64,/i;

function folderOf(address: unknown): string {
  const url = typeof address === "string" && URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url.origin + url.pathname.replace(/\/?$/, "/");
  throw new CasementError(
    "invalid-option",
    "uploads must be a list of web addresses.",
    'Give ["https://files.example.com/uploads/"].',
  );
}

export const foldersOf = (uploads: unknown = []): string[] => [uploads].flat().map(folderOf);

/** The files of one request. */
export class Files {
  #folders: string[];
  #addressesLeft = MOST_ADDRESSES;
  #leftOut = 0;

  constructor(uploads: unknown) {
    this.#folders = foldersOf(uploads);
  }

  get problem(): CasementError | undefined {
    if (this.#leftOut === 0) return undefined;
    return new CasementError(
      "file-refused",
      `${this.#leftOut} of the conversation's files are not given to the model.`,
      "A file must be a base64 data: URL, or one of the newest 100 under an address in the option uploads.",
    );
  }

  /** The part, or a note for the model in its place. */
  rebuild(type: string, given: JsonObject, providerMetadata: object | undefined): object {
    const [mediaType] = MEDIA_TYPE.exec(String(given.mediaType)) ?? [];
    const url = mediaType && typeof given.url === "string" ? this.#judge(given.url, mediaType) : undefined;
    const filename = typeof given.filename === "string" ? wellFormed(given.filename) : undefined;
    if (url) return { type, mediaType, url, filename, providerMetadata };
    this.#leftOut++;
    return { type: "text", text: "[File: not shown to the model]" };
  }

  #judge(address: string, mediaType: string): string | undefined {
    const [head] = DATA_HEAD.exec(address) ?? [];
    if (head) {
      const data = address.slice(head.length);
      return data && !/[^A-Za-z0-9+/=]/.test(data) ? `data:${mediaType};base64,${data}` : undefined;
    }
    if (!URL.canParse(address)) return undefined;
    const { href, pathname } = new URL(address);
    // Some servers decode a slash before they resolve a path.
    const isInside = this.#folders.some((folder) => href.startsWith(folder)) && !/%2f|%5c/i.test(pathname);
    return isInside && this.#addressesLeft-- > 0 ? href : undefined;
  }
}

import { sha256 } from "@noble/hashes/sha2.js";
import { toHex } from "../../shared/bytes.js";
import { failure } from "./errors.js";
import type { UploadOptions } from "./types.js";

const CHUNK_BYTES = 256 * 1024;

/** A type, the file names that suggest it, and its first twelve bytes in hexadecimal. */
const KNOWN: [type: string, name: RegExp, start: RegExp][] = [
  ["image/jpeg", /\.jpe?g$/i, /^ffd8ff/],
  ["image/png", /\.png$/i, /^89504e47/],
  // Other formats share MP4's container, so the brand counts: iso*, mp4* or avc1.
  ["video/mp4", /\.mp4$/i, /^.{8}66747970(69736f|6d7034|61766331)/],
  ["audio/wav", /\.wav$/i, /^52494646.{8}57415645/],
  ["audio/mpeg", /\.mp3$/i, /^494433/],
];

export interface Source {
  blob: Blob;
  type: string;
  name: string | undefined;
}

const unreadable = (cause: unknown) => Promise.reject(failure("upload-unreadable", "", cause));
const read = async (blob: Blob, start: number, length: number) =>
  new Uint8Array(
    await blob
      .slice(start, start + length)
      .arrayBuffer()
      .catch(unreadable),
  );

/** An import of `node:fs` would keep this module out of browsers and their bundlers. */
const openPath = async (path: string) => (await process.getBuiltinModule("node:fs").openAsBlob(path)) as Blob;

export async function openSource({ file, contentType }: UploadOptions): Promise<Source> {
  const isPath = typeof file === "string";
  const blob = isPath ? await openPath(file).catch(unreadable) : file;
  if (!(blob instanceof Blob))
    throw failure("upload-invalid", "file must be a File, a Blob or, in Node, a path.");
  const name = isPath ? file.split(/[\\/]/).pop() : (file as Partial<File>).name;

  const declared = (contentType ?? blob.type).replace(/;.*/, "").trim().toLowerCase();
  if (declared && declared !== "application/octet-stream") {
    return { blob, name, type: declared === "image/jpg" ? "image/jpeg" : declared };
  }
  const start = toHex(await read(blob, 0, 12));
  const known = KNOWN.find((row) => row[2].test(start)) ?? KNOWN.find((row) => row[1].test(name ?? ""));
  return { blob, name, type: known?.[0] ?? "application/octet-stream" };
}

/** The blob in pieces, so that memory does not grow with its size. */
export async function* chunks(blob: Blob, onBytes: (loaded: number) => void, signal?: AbortSignal) {
  for (let loaded = 0; loaded < blob.size;) {
    signal?.throwIfAborted();
    yield await read(blob, loaded, CHUNK_BYTES);
    loaded = Math.min(blob.size, loaded + CHUNK_BYTES);
    onBytes(loaded);
  }
}

/** `crypto.subtle` would need the whole file in memory. */
export async function digest(pieces: AsyncIterable<Uint8Array>): Promise<string> {
  const hash = sha256.create();
  for await (const piece of pieces) hash.update(piece);
  return toHex(hash.digest());
}

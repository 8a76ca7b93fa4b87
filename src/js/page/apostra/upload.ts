import { CasementError } from "../../shared/error.js";
import { unknownOptions, warn } from "../../shared/options.js";
import { pause } from "../../shared/pause.js";
import { isSecureOrLoopback } from "../../shared/origin.js";
import type { JsonObject, ToolResult } from "../../shared/types/mcp.js";
import { type Client, callTool } from "./client.js";
import { type Failure, failure, failureOf } from "./errors.js";
import { type Source, chunks, digest, openSource } from "./file.js";
import { put } from "./put.js";
import type { Asset, FinalizeOptions, UploadError, UploadOptions, UploadProgress } from "./types.js";

type CommonOptions = Omit<FinalizeOptions, "assetRef">;

interface Job {
  options: CommonOptions;
  /** Calls a tool for the advertiser, and gives its structured result. */
  call(name: string, input?: JsonObject): Promise<JsonObject>;
}

interface Upload extends Job, Source {
  report(phase: UploadProgress["phase"], loaded: number): void;
}

const COMMON_OPTIONS = [
  "advertiserId",
  "name",
  "tags",
  "labels",
  "signal",
  "pollMs",
  "inspectionMs",
  "onDiagnostic",
] as const;
const POLL_MS = 2000;
/** After these the stored bytes are of no use. */
const NEEDS_NEW_UPLOAD: string[] = [
  "upload-expired",
  "upload-mismatch",
  "upload-rejected",
  "upload-not-found",
] satisfies Failure[];
/** Of each step, and of the upload as a whole. */
const ATTEMPTS = 3;
const INSPECTING: unknown[] = ["quarantined", "inspecting", "approved"];

/** Adds a file to an advertiser's Creative Library, without a widget. */
export async function uploadAsset(client: Client, options: UploadOptions): Promise<Asset> {
  checkOptions(options);
  const known = [...COMMON_OPTIONS, "file", "contentType", "onProgress"] as const;
  for (const found of unknownOptions("uploadAsset", options, known)) (options.onDiagnostic ?? warn)(found);
  const source = await openSource(options);
  const upload: Upload = {
    ...source,
    ...jobFor(client, { ...options, name: options.name ?? source.name?.slice(0, 255) }),
    report: (phase, loaded) => options.onProgress?.({ phase, loaded, total: source.blob.size }),
  };

  const task = await retry(upload, ["upload-unavailable"], () => upload.call("upload_creative_asset"));
  try {
    checkAccepted(source, task);
    return await retry(upload, ["upload-expired", "upload-mismatch"], async () => {
      const reservation = await reserve(upload);
      await send(upload, reservation);
      return finalize(upload, reservation.ref, () => upload.report("finalizing", source.blob.size));
    });
  } catch (error) {
    throw withWayOn(error, { fallbackUrl: uploadPageUrl({ structuredContent: task }) });
  }
}

/** Finishes an upload whose bytes are in storage. Repeating it is safe. */
export async function finalizeAsset(client: Client, options: FinalizeOptions): Promise<Asset> {
  checkOptions(options);
  const known = [...COMMON_OPTIONS, "assetRef"] as const;
  for (const found of unknownOptions("finalizeAsset", options, known)) (options.onDiagnostic ?? warn)(found);
  if (typeof options.assetRef !== "string") throw failure("upload-invalid", "assetRef is missing.");
  return finalize(jobFor(client, options), options.assetRef);
}

/** Apostra's own upload page, from a result of `upload_creative_asset`, if it is safe to link to. */
export function uploadPageUrl(result: ToolResult | undefined): string | undefined {
  const url = secureUrl((result?.structuredContent as JsonObject | undefined)?.fallback_url);
  return url && !url.username && !url.password ? url.href : undefined;
}

function secureUrl(text: unknown): URL | undefined {
  const url = typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
  return url && isSecureOrLoopback(url) ? url : undefined;
}

const jobFor = (client: Client, options: CommonOptions): Job => ({
  options,
  call: (name, input) =>
    callTool(client, name, { advertiserId: options.advertiserId, ...input }, options.signal),
});

const withWayOn = (error: unknown, way: Partial<UploadError>): unknown =>
  error instanceof CasementError ? Object.assign(error, way) : error;

/** Apostra would check these only after the bytes are sent. */
function checkOptions({
  advertiserId,
  name = "",
  tags = [],
  pollMs = 0,
  inspectionMs = 0,
}: CommonOptions): void {
  const fits = (text: unknown, most: number) => typeof text === "string" && text.length <= most;
  const fault =
    (!advertiserId && "advertiserId is missing.") ||
    (!fits(name, 255) && "name must be text of up to 255 characters.") ||
    (!(Array.isArray(tags) && tags.length <= 50 && tags.every((tag) => fits(tag, 64))) &&
      "tags must be up to 50 texts, each of up to 64 characters.") ||
    (!(pollMs >= 0 && inspectionMs >= 0) && "pollMs and inspectionMs must be numbers of milliseconds.");
  if (fault) throw failure("upload-invalid", fault);
}

function checkAccepted({ type, blob: { size } }: Source, task: JsonObject): void {
  const accepted = task.accepted_content_types;
  if (!Array.isArray(accepted)) throw failure("upload-failed", "It lists no accepted_content_types.");
  if (!accepted.includes(type))
    throw failure("upload-type", `It is ${type}, not one of ${accepted.join(", ")}.`);
  const most = Number((task.max_size_bytes_by_content_type as JsonObject | undefined)?.[type] ?? Infinity);
  if (size === 0) throw failure("upload-size", "It is empty.");
  if (size > most) throw failure("upload-size", `It has ${size} bytes, and ${type} may have ${most}.`);
}

async function reserve(upload: Upload) {
  const { blob, type, options } = upload;
  const sha256 = await digest(chunks(blob, (loaded) => upload.report("hashing", loaded), options.signal));
  const declared = { content_type: type, size_bytes: blob.size, sha256 };
  const reply = await retry(upload, ["upload-unavailable"], () =>
    upload.call("prepare_creative_asset_upload", declared),
  );
  const { asset_ref: ref, upload_url: url, upload_headers: headers } = reply;
  if (typeof ref !== "string" || typeof url !== "string" || !headers) {
    throw failure("upload-failed", "It lacks asset_ref, upload_url or upload_headers.");
  }
  if (!secureUrl(url)) throw failure("upload-failed", "Its upload_url is not https.");
  return { ref, url, headers: headers as Record<string, string> };
}

async function send(upload: Upload, { url, headers }: Awaited<ReturnType<typeof reserve>>): Promise<void> {
  const onBytes = (loaded: number) => upload.report("sending", loaded);
  for (let attempt = 1; ; attempt++) {
    const { status, expired } = await put({
      url,
      headers,
      blob: upload.blob,
      onBytes,
      signal: upload.options.signal,
    });
    // 412 says that the object exists: a PUT landed and its answer was lost. Finalizing checks the bytes.
    if ((status >= 200 && status < 300) || status === 412) return;
    if (expired) throw failure("upload-expired");
    const mayPass = [0, 408, 429].includes(status) || status >= 500;
    if (!mayPass || attempt === ATTEMPTS)
      throw failure("upload-storage", status ? `It answered ${status}.` : "");
    await backOff(upload, attempt);
  }
}

async function finalize(job: Job, assetRef: string, onCheck?: () => void): Promise<Asset> {
  try {
    return await awaitPromotion(job, assetRef, onCheck);
  } catch (error) {
    throw NEEDS_NEW_UPLOAD.includes((error as CasementError)?.code) ? error : withWayOn(error, { assetRef });
  }
}

async function awaitPromotion(job: Job, asset_ref: string, onCheck?: () => void): Promise<Asset> {
  const { name, tags, labels, signal, pollMs = POLL_MS, inspectionMs = 1_800_000 } = job.options;
  const input = {
    asset_ref,
    ...(name && { name }),
    ...(tags && { tags }),
    ...(labels !== undefined && { labels }),
  };
  // The call is safe to repeat, so a dropped connection does not cost the upload.
  const passing: Failure[] = ["upload-unavailable", "upload-incomplete", "upload-connection"];
  for (const end = Date.now() + inspectionMs; ; await pause(pollMs, signal)) {
    onCheck?.();
    const reply = await retry(job, passing, () => job.call("finalize_creative_asset_upload", input));
    const state = reply.processing_state ?? "promoted";
    if (INSPECTING.includes(state)) {
      if (Date.now() >= end) throw failure("upload-timeout");
    } else if (reply.asset_id && state === "promoted") {
      return { ...reply, asset_ref, partial_write: reply.partial_write === true } as Asset;
    } else throw failureOf({ structuredContent: reply });
  }
}

async function retry<Value>(job: Job, codes: Failure[], step: () => Promise<Value>): Promise<Value> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step();
    } catch (error) {
      if (attempt === ATTEMPTS || !codes.includes((error as CasementError)?.code as Failure)) throw error;
    }
    await backOff(job, attempt);
  }
}

const backOff = ({ options: { pollMs = POLL_MS, signal } }: Job, attempt: number) =>
  pause(pollMs * attempt, signal);

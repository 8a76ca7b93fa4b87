import type { CasementError } from "../../shared/error.js";
import { pause } from "../../shared/pause.js";
import type { JsonObject, PlainClient, SdkClient, ToolResult } from "../../shared/types/mcp.js";
import { type Failure, failure, failureOf } from "./errors.js";
import { type Source, chunks, digest, openSource } from "./file.js";
import { put } from "./put.js";
import type { Asset, UploadOptions, UploadProgress } from "./types.js";

type Client = Pick<PlainClient, "callTool"> | SdkClient;

interface Upload extends Source {
  options: UploadOptions;
  pollMs: number;
  /** Calls a tool for the advertiser, and gives its structured result. */
  call(name: string, input?: JsonObject): Promise<JsonObject>;
  report(phase: UploadProgress["phase"], loaded: number): void;
}

/** Of each step, and of the upload as a whole. */
const ATTEMPTS = 3;
const INSPECTING: unknown[] = ["quarantined", "inspecting", "approved"];

/** Adds a file to an advertiser's Creative Library, without a widget. */
export async function uploadAsset(client: Client, options: UploadOptions): Promise<Asset> {
  checkOptions(options);
  const source = await openSource(options);
  const upload: Upload = {
    ...source,
    options,
    pollMs: options.pollMs ?? 2000,
    call: (name, input) =>
      callTool(client, name, { advertiserId: options.advertiserId, ...input }, options.signal),
    report: (phase, loaded) => options.onProgress?.({ phase, loaded, total: source.blob.size }),
  };

  checkAccepted(
    source,
    await retry(upload, ["upload-unavailable"], () => upload.call("upload_creative_asset")),
  );
  return retry(upload, ["upload-expired", "upload-mismatch"], async () => {
    const reservation = await reserve(upload);
    await send(upload, reservation);
    return finalize(upload, reservation.ref);
  });
}

/** Apostra would check these only after the bytes are sent. */
function checkOptions({
  advertiserId,
  name = "",
  tags = [],
  pollMs = 0,
  inspectionMs = 0,
}: UploadOptions): void {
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
  if (!/^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost)(:\d+)?\/)/i.test(url)) {
    throw failure("upload-failed", "Its upload_url is not https.");
  }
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

async function finalize(upload: Upload, asset_ref: string): Promise<Asset> {
  const {
    name = upload.name?.slice(0, 255),
    tags,
    labels,
    signal,
    inspectionMs = 1_800_000,
  } = upload.options;
  const input = {
    asset_ref,
    ...(name && { name }),
    ...(tags && { tags }),
    ...(labels !== undefined && { labels }),
  };
  // The call is safe to repeat, so a dropped connection does not cost the upload.
  const passing: Failure[] = ["upload-unavailable", "upload-incomplete", "upload-connection"];
  for (const end = Date.now() + inspectionMs; ; await pause(upload.pollMs, signal)) {
    upload.report("finalizing", upload.blob.size);
    const reply = await retry(upload, passing, () => upload.call("finalize_creative_asset_upload", input));
    const state = reply.processing_state ?? "promoted";
    if (INSPECTING.includes(state)) {
      if (Date.now() >= end) throw failure("upload-timeout");
    } else if (reply.asset_id && state === "promoted") {
      return { ...reply, asset_ref, partial_write: reply.partial_write === true } as Asset;
    } else throw failureOf({ structuredContent: reply });
  }
}

async function retry<Value>(upload: Upload, codes: Failure[], step: () => Promise<Value>): Promise<Value> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step();
    } catch (error) {
      if (attempt === ATTEMPTS || !codes.includes((error as CasementError)?.code as Failure)) throw error;
    }
    await backOff(upload, attempt);
  }
}

const backOff = ({ pollMs, options }: Upload, attempt: number) => pause(pollMs * attempt, options.signal);

async function callTool(
  client: Client,
  name: string,
  input: JsonObject,
  signal?: AbortSignal,
): Promise<JsonObject> {
  signal?.throwIfAborted();
  let result: ToolResult;
  try {
    const call = client.callTool.bind(client) as (...input: unknown[]) => Promise<ToolResult>;
    // The 1.x SDK takes a schema before the options.
    const takesSchema = "assertCapabilityForMethod" in client && !("getProtocolEra" in client);
    result = await call({ name, arguments: input }, ...(takesSchema ? [undefined] : []), { signal });
  } catch (cause) {
    signal?.throwIfAborted();
    throw failure("upload-connection", `It was ${name}.`, cause);
  }
  if (result.isError || !result.structuredContent) throw failureOf(result);
  return result.structuredContent as JsonObject;
}

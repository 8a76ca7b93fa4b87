// The three upload tools.
import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { z } from "zod";
import { CAPABILITY, Refusal, checkAdvertiser, checkCapability } from "./accounts.js";

const AUDIO = ["audio/wav", "audio/x-wav", "audio/wave", "audio/mpeg", "audio/mp3"];
const LIMITS = {
  "image/jpeg": 30_000_000,
  "image/png": 30_000_000,
  "video/mp4": 2_000_000_000,
  ...Object.fromEntries(AUDIO.map((type) => [type, 50_000_000])),
};
const INSPECTION = ["quarantined", "inspecting", "approved"];
const kindOf = (type) => type.split("/")[0];
const invalid = (message, details) =>
  new Refusal("INVALID_REQUEST", message, { field: "asset_ref", ...details });
const advertiserId = z.string();

function checkWriter(account, input) {
  checkAdvertiser(account, input.advertiserId);
  if (!account.writes) throw new Refusal("ACCESS_DENIED", "This person has no write access.");
}

function checkStored({ stored, expires, size_bytes, sha256, inspectedAt }) {
  if (!inspectedAt && expires <= Date.now())
    throw invalid("The reservation expired.", { ingressCode: "UPLOAD_EXPIRED" });
  if (!stored) throw invalid("The upload has not finished.", { ingressCode: "UPLOAD_INCOMPLETE" });
  if (stored.size !== size_bytes || stored.sha256 !== sha256) {
    throw invalid("The stored bytes are not the declared ones.", { ingressCode: "ASSET_MISMATCH" });
  }
}

/** The state of inspection. A caller that takes progress is held while it runs. */
async function inspect(upload, { settings: { inspectMs, holdMs }, progress, signal }) {
  upload.inspectedAt ??= Date.now() + inspectMs;
  const state = () => INSPECTION[Math.floor(3 - (3 * (upload.inspectedAt - Date.now())) / inspectMs)];
  const heldUntil = Math.min(upload.inspectedAt, Date.now() + holdMs);
  for (let step = 1; Date.now() < heldUntil; step++) {
    if (!progress) break;
    await progress({ progress: step, message: state() });
    await pause(100, undefined, { signal });
  }
  if (state()) return state();
  if (upload.content_type === "video/mp4" && upload.stored.head.toString("latin1", 4, 8) !== "ftyp") {
    throw invalid("The file is not an MP4.", { processingState: "rejected" });
  }
  return "promoted";
}

export const uploadTools = {
  upload_creative_asset: {
    description: "Opens the upload task for an advertiser.",
    opens: "upload-task",
    input: { advertiserId },
    run(input, { account, pageOrigin }) {
      checkWriter(account, input);
      const limits = Object.entries(LIMITS).filter(
        ([type]) => kindOf(type) === "image" || account[kindOf(type)],
      );
      return {
        advertiserId: input.advertiserId,
        accepted_content_types: limits.map(([type]) => type),
        max_size_bytes_by_content_type: Object.fromEntries(limits),
        fallback_url: `${pageOrigin}/help`,
      };
    },
  },

  prepare_creative_asset_upload: {
    description: "Reserves an upload.",
    appOnly: true,
    input: {
      advertiserId,
      content_type: z.enum(Object.keys(LIMITS)),
      size_bytes: z.int().positive(),
      sha256: z.string().regex(/^[0-9a-f]{64}$/),
    },
    run(input, { account, bucket, settings }) {
      checkWriter(account, input);
      const { content_type, size_bytes, sha256 } = input;
      if (size_bytes > LIMITS[content_type])
        throw new Refusal("VALIDATION_FAILED", "size_bytes: over the limit");
      if (kindOf(content_type) === "video" && !account.video)
        throw new Refusal("ACCESS_DENIED", "MP4 is not enabled.");
      if (kindOf(content_type) === "audio" && !account.audio)
        throw new Refusal("UNSUPPORTED_FEATURE", "No managed audio.");
      const [asset_ref, expires] = [randomUUID(), Date.now() + settings.uploadMs];
      const signed = bucket.reserve(asset_ref, { ...input, expires });
      return { asset_ref, ...signed, size_bytes, sha256, upload_expires_at: new Date(expires).toISOString() };
    },
  },

  finalize_creative_asset_upload: {
    description: "Checks an upload and adds it to Creative Library.",
    appOnly: true,
    input: {
      advertiserId,
      asset_ref: z.string(),
      name: z.string().max(255).optional(),
      tags: z.array(z.string().max(64)).max(50).optional(),
      labels: z.record(z.string(), z.unknown()).optional(),
      _scope3PageCapability: z.string().optional(),
    },
    async run(input, context) {
      const { account, bucket, pageOrigin, _meta } = context;
      checkWriter(account, input);
      const capability = input._scope3PageCapability ?? _meta[CAPABILITY];
      if (capability !== undefined) checkCapability(capability, account, "creative-library");
      const upload = bucket.uploads.get(input.asset_ref);
      if (upload?.advertiserId !== input.advertiserId) throw new Refusal("NOT_FOUND", "No such asset.");
      checkStored(upload);

      const { content_type, size_bytes, sha256 } = upload;
      const kind = kindOf(content_type);
      const processing_state = kind === "image" ? undefined : await inspect(upload, context);
      if (INSPECTION.includes(processing_state)) return { processing_state };

      const { name = "Untitled", tags = [], labels = {} } = input;
      const id = `asset-${input.asset_ref.slice(0, 8)}`;
      if (!account.items.some((item) => item.id === id)) account.items.push({ id, name, kind, hue: 290 });
      const unknown = Object.keys(labels).find((label) => !["market", "season"].includes(label));
      return {
        asset_id: id,
        asset_name: name,
        tags,
        library_url: `${pageOrigin}/help`,
        content_type,
        size_bytes,
        sha256,
        ...(processing_state && { processing_state, verified_media: { kind } }),
        ...(unknown
          ? { labels: {}, partial_write: true, label_error: `No label is named ${unknown}.` }
          : { labels }),
      };
    },
  },
};
